// The register map of docs/hardware.md. A write that it refuses changes nothing but a status bit.
module brood_registers (
    input logic clk,
    input logic reset,

    input  logic [11:0] word,
    input  logic [31:0] written,
    input  logic        whole,
    output logic        waits,
    input  logic        write,
    input  logic        read,
    output logic [31:0] answer,

    output logic [(brood::Layers+1)*(brood::IndexBits+1)-1:0] widths,
    output logic [brood::LevelBits-1:0] layers,
    output logic [brood::ActionBits-1:0] actions,
    output logic [10:0] batch,
    output logic [brood::SlotBits:0] capacity,
    output logic [brood::SlotBits:0] filled,
    output logic [brood::SlotBits-1:0] head,
    output logic [9:0] n_step,
    output logic [brood::DiscountFraction:0] gamma,
    output logic huber,
    output logic double_q,
    output logic [4:0] step_shift,
    output brood::formats_t formats,
    output logic [31:0] seed,

    output logic act,
    output logic update,
    output logic copies_to_target,
    output logic copies_to_action,
    output logic write_observation,
    output logic write_before,
    output logic write_after,
    output logic write_outcome,
    output logic write_weight,
    output logic [1:0] weight_network,
    output logic [brood::RowBits+brood::LaneBits-1:0] weight_at,

    input logic busy,
    input logic [brood::ActionBits-1:0] best_action,
    input logic [brood::WeightBits-1:0] weight,
    input logic [brood::TallyBits+2:0] new_saturations
);
  localparam int WeightAtBits = brood::RowBits + brood::LaneBits;
  localparam logic [31:0] Identity = 32'hB00D_0001;

  // In words.
  localparam logic [11:0] Id = 0, Status = 1, Lanes = 2, ReplayValues = 3, Cycles = 4;
  localparam logic [11:0] Saturations = 5, Seed = 6, Command = 7, Action = 8, Outcome = 9;
  localparam logic [11:0] WeightAt = 10, Weight = 11;
  // Pages of 32 words, and windows of 1,024.
  localparam logic [6:0] SettingPage = 1, LeastPage = 2, MostPage = 3;
  localparam logic [1:0] Observation = 1, Before = 2, After = 3;

  // The settings. The inputs and the widths of five hidden layers come first.
  localparam int Layers = 6, Actions = 7, Batch = 8, Capacity = 9, Filled = 10, Head = 11;
  localparam int NStep = 12, Gamma = 13, Huber = 14, Double = 15, StepShift = 16, ValueBits = 17;
  localparam int ValueFraction = 18, WeightBits = 19, WeightFraction = 20, Settings = 21;

  function automatic int most(input int setting);
    case (setting)
      0: most = brood::Inputs;
      Layers: most = brood::Layers;
      Actions: most = brood::Actions;
      Batch: most = brood::Batch;
      Capacity, Filled: most = brood::ReplaySteps;
      Head: most = brood::ReplaySteps - 1;
      NStep: most = brood::MaxSteps;
      Gamma: most = 1 << brood::DiscountFraction;
      Huber, Double: most = 1;
      StepShift: most = 31;
      ValueBits: most = brood::ValueBits;
      ValueFraction: most = brood::Tunable ? brood::ValueBits - 2 : brood::ValueFraction;
      WeightBits: most = brood::WeightBits;
      WeightFraction: most = brood::Tunable ? brood::WeightBits - 1 : brood::WeightFraction;
      default: most = brood::Hidden;
    endcase
  endfunction

  function automatic int least(input int setting);
    if (setting >= ValueBits && !brood::Tunable) least = most(setting);
    else if (setting >= Filled && setting <= StepShift && setting != NStep) least = 0;
    else least = 1;
  endfunction

  wire [6:0] page = word[11:5];
  wire [4:0] number = word[4:0];
  wire [1:0] window = word[11:10];

  logic [32*32-1:0] values, leasts, mosts;
  logic [31:0] in_range;
  logic allowed, refused;
  wire accepts = write && allowed;

  for (genvar i = 0; i < 32; i++) begin : g_setting
    localparam int Least = i < Settings ? least(i) : 0;
    localparam int Most = i < Settings ? most(i) : 0;
    localparam int Bits = $clog2(Most + 2);
    logic [Bits-1:0] value;

    always_ff @(posedge clk) begin
      if (reset) value <= Bits'(Least);
      else if (accepts && page == SettingPage && number == i) value <= Bits'(written);
      else if (write_outcome && i == Head) value <= 32'(head) + 1 >= 32'(capacity) ? 0 : value + 1;
      else if (write_outcome && i == Filled && filled < capacity) value <= value + 1;
    end

    // Synthesis folds a setting that has only one value into what uses it.
    assign values[32*i+:32] = Least == Most ? Most : 32'(value);
    assign leasts[32*i+:32] = Least;
    assign mosts[32*i+:32] = Most;
    assign in_range[i] = i < Settings && $signed(written) >= Least && $signed(written) <= Most;
  end

  for (genvar i = 0; i <= brood::Layers; i++) begin : g_width
    assign widths[i*(brood::IndexBits+1)+:brood::IndexBits+1] = values[32*i+:brood::IndexBits+1];
  end
  assign layers = values[32*Layers+:brood::LevelBits];
  assign actions = values[32*Actions+:brood::ActionBits];
  assign batch = values[32*Batch+:11];
  assign capacity = values[32*Capacity+:brood::SlotBits+1];
  assign filled = values[32*Filled+:brood::SlotBits+1];
  assign head = values[32*Head+:brood::SlotBits];
  assign n_step = values[32*NStep+:10];
  assign gamma = values[32*Gamma+:brood::DiscountFraction+1];
  assign huber = values[32*Huber];
  assign double_q = values[32*Double];
  assign step_shift = values[32*StepShift+:5];
  assign formats = {values[32*ValueBits+:5], values[32*ValueFraction+:5],
      values[32*WeightBits+:5], values[32*WeightFraction+:5]};

  assign waits = busy && word != Id && word != Status;
  assign act = accepts && word == Command && written[0];
  assign update = accepts && word == Command && written[1];
  assign write_observation = accepts && window == Observation;
  assign write_before = accepts && window == Before;
  assign write_after = accepts && window == After;
  assign write_outcome = accepts && word == Outcome;
  assign write_weight = accepts && word == Weight;

  logic [31:0] cycles, saturations, setting;
  wire has_weight = 32'(weight_at) < brood::Rows * brood::Lanes;

  always_ff @(posedge clk) begin
    case (word)
      Status, Seed: allowed <= 1;
      Command: allowed <= written == 1 || (written & ~32'd12) == 2 && filled != 0;
      Outcome: allowed <= written[31:20] < 12'(actions);
      WeightAt: allowed <= written[31:30] != 3 && 32'(written[29:0]) < brood::Rows * brood::Lanes;
      Weight: allowed <= has_weight;
      default:
      allowed <= window != 0 ? 32'(word[9:0]) < values[31:0] :
          page == SettingPage && in_range[number];
    endcase
    if (!whole) allowed <= 0;

    case (page)
      SettingPage: setting <= values[32*number+:32];
      LeastPage: setting <= leasts[32*number+:32];
      MostPage: setting <= mosts[32*number+:32];
      default: setting <= 0;
    endcase

    if (write && !allowed) refused <= 1;
    if (accepts && word == Status) refused <= 0;
    if (accepts && word == Seed) seed <= written;
    if (update) {copies_to_action, copies_to_target} <= written[3:2];
    if (accepts && word == WeightAt)
      {weight_network, weight_at} <= {written[31:30], written[WeightAtBits-1:0]};
    if (write_weight || read && word == Weight) weight_at <= weight_at + 1;
    cycles <= cycles + 32'(busy);
    saturations <= saturations + 32'(new_saturations);

    if (reset) {refused, seed, weight_network, weight_at, cycles, saturations} <= 0;
  end

  always_comb begin
    case (word)
      Id: answer = Identity;
      Status: answer = {30'b0, refused, busy};
      Lanes: answer = brood::Lanes;
      ReplayValues: answer = brood::ReplayValues;
      Cycles: answer = cycles;
      Saturations: answer = saturations;
      Seed: answer = seed;
      Action: answer = 32'(best_action);
      WeightAt: answer = {weight_network, 30'(weight_at)};
      Weight: answer = 32'($signed(weight));
      default: answer = setting;
    endcase
  end
endmodule
