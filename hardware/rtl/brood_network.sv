// A Q-network: its weights, its values, and a multiplier for each lane.
//
// A lane multiplies its weight either by a scalar that all lanes share, and so computes a neuron of
// its own, or by its part of a vector, and a tree then adds up the lanes. Hidden layers go forward
// the first way and backward the second, and the output layer the other way round.
//
// A number at the end of a name counts the cycles since its op came. A stage without an op rests.
module brood_network #(
    parameter bit Learns = 0
) (
    input logic clk,
    input logic enable,
    input brood::op_t op,
    input brood::formats_t formats,
    input logic [brood::ValueBits-1:0] error,

    input logic load,
    input logic [brood::IndexBits-1:0] load_at,
    input logic [brood::ValueBits-1:0] loaded,

    input logic [brood::Lanes-1:0] write_lanes,
    input logic [brood::RowBits-1:0] write_row,
    input logic [brood::Lanes*brood::WeightBits-1:0] written,

    output logic [brood::Lanes*brood::WeightBits-1:0] weights2,
    output logic [brood::Lanes*brood::ValueBits-1:0] vector2,
    output logic [brood::ValueBits-1:0] scalar2,

    output logic has_q,
    output logic [brood::ActionBits-1:0] q_action,
    output logic [brood::ValueBits-1:0] q,
    output logic [brood::TallyBits-1:0] saturations
);
  localparam int Lanes = brood::Lanes;
  localparam int LaneBits = brood::LaneBits;
  localparam int ValueBits = brood::ValueBits;
  localparam int WeightBits = brood::WeightBits;
  localparam int SumBits = brood::SumBits;
  localparam int PlaceBits = brood::PlaceBits;
  localparam int LineBits = PlaceBits - LaneBits;

  brood::op_t op1, op2, op3, op4, op5, op6;
  always_ff @(posedge clk) begin
    op1 <= op;
    if (!enable) op1.pass <= brood::Idle;
    {op2, op3, op4, op5, op6} <= {op1, op2, op3, op4, op5};
  end

  wire [PlaceBits-1:0] source0 = op.source;
  wire [PlaceBits-1:0] source1 = op1.source;
  wire across2 = op2.pass == brood::OutputForward || op2.pass == brood::HiddenBackward;
  wire across4 = op4.pass == brood::OutputForward || op4.pass == brood::HiddenBackward;
  wire backward1 = Learns && op1.pass == brood::OutputBackward;
  wire values5 = op5.pass == brood::HiddenForward;
  wire values6 = op6.pass == brood::HiddenForward && op6.keeps;
  wire deltas6 = Learns && op6.pass == brood::OutputBackward && op6.keeps;
  wire [ValueBits-1:0] minus_one = {ValueBits{1'b1}} << formats.value_fraction;
  wire [SumBits-1:0] half = SumBits'(1) << (formats.weight_fraction - 5'd1);

  logic [Lanes*ValueBits-1:0] values1;
  always_ff @(posedge clk) begin
    if (backward1) scalar2 <= error;
    else if (op1.threshold) scalar2 <= minus_one;
    else scalar2 <= values1[source1[LaneBits-1:0]*ValueBits+:ValueBits];
  end

  // A sum across the lanes is a Q-value, or the delta of the source.
  logic [Lanes*SumBits-1:0] sums5;
  logic has_delta, total_saturates;
  logic [PlaceBits-1:0] delta_place;
  logic [2:0] source_active;
  always_ff @(posedge clk) source_active <= {source_active[1:0], scalar2 != 0};
  brood_total adder_tree (
      .clk,
      .formats,
      .sums(sums5),
      .is_q(op5.pass == brood::OutputForward && op5.keeps),
      .is_delta(Learns && op5.pass == brood::HiddenBackward && op5.keeps),
      .active(source_active[2]),
      .action(op5.action),
      .place(op5.source),
      .has_q,
      .has_delta,
      .total_action(q_action),
      .total_place(delta_place),
      .total(q),
      .saturates(total_saturates)
  );

  wire [PlaceBits-1:0] backward_place = deltas6 ? op6.source : delta_place;
  wire [LineBits-1:0] delta_line = values6 ? op6.other : backward_place[PlaceBits-1:LaneBits];

  logic [Lanes-1:0] saturated6;
  for (genvar i = 0; i < Lanes; i++) begin : g_lane
    logic [WeightBits-1:0] weight1, weight2, weight3;
    logic [ValueBits-1:0] value1, delta1, own2, factor3, held5, result6;
    logic signed [ValueBits+WeightBits-1:0] product4;
    logic signed [SumBits-1:0] sum5;
    logic active3, active4, active5, saturates5, saturates6;

    wire loads = load && load_at[LaneBits-1:0] == i;
    wire gets_delta = has_delta && delta_place[LaneBits-1:0] == i;
    // Half a unit, once in each sum, makes the shift round.
    wire signed [SumBits-1:0] so_far4 = !op4.first ? sum5 : across4 && i > 0 ? 0 : half;
    // The slope of ReLU at the neuron: the one computed, or the source.
    wire passes5 = values5 ? !sum5[SumBits-1] : active5;
    wire signed [SumBits-1:0] rounded5 = sum5 >>> formats.weight_fraction;

    brood_memory #(brood::Rows, WeightBits) weights (
        .clk,
        .write(write_lanes[i]),
        .write_at(write_row),
        .written(written[i*WeightBits+:WeightBits]),
        .read_at(op.row),
        .read(weight1)
    );
    brood_memory #(1 << LineBits, ValueBits) values (
        .clk,
        .write(loads || values6),
        .write_at(values6 ? op6.other : LineBits'(load_at[brood::IndexBits-1:LaneBits])),
        .written(values6 ? result6 : loaded),
        .read_at(source0[PlaceBits-1:LaneBits]),
        .read(value1)
    );
    // The forward pass clears the deltas, so that those of unused lanes are 0.
    brood_memory #(1 << LineBits, ValueBits) deltas (
        .clk,
        .write(gets_delta || deltas6 || Learns && values6),
        .write_at(delta_line),
        .written(values6 ? ValueBits'(0) : deltas6 ? result6 : q),
        .read_at(op.other),
        .read(delta1)
    );
    brood_saturate #(SumBits, ValueBits) saturate (
        .number(rounded5),
        .bits(formats.value_bits),
        .held(held5),
        .saturates(saturates5)
    );

    always_ff @(posedge clk) begin
      weight2 <= weight1;
      if (op1.pass != brood::Idle) begin
        if (Learns && op1.pass == brood::HiddenBackward) own2 <= delta1;
        else if (op1.threshold) own2 <= i == 0 ? minus_one : 0;
        else own2 <= value1;
      end
      if (op2.pass != brood::Idle)
        {weight3, factor3, active3} <= {weight2, across2 ? own2 : scalar2, own2 != 0};
      if (op3.pass != brood::Idle) begin
        product4 <= $signed(weight3) * $signed(factor3);
        active4  <= active3;
      end
      if (op4.pass != brood::Idle) begin
        sum5 <= so_far4 + SumBits'(product4);
        active5 <= active4;
      end
      if (op5.keeps) {result6, saturates6} <= passes5 ? {held5, saturates5} : 0;
    end

    assign values1[i*ValueBits+:ValueBits] = value1;
    assign weights2[i*WeightBits+:WeightBits] = weight2;
    assign vector2[i*ValueBits+:ValueBits] = own2;
    assign sums5[i*SumBits+:SumBits] = sum5;
    assign saturated6[i] = saturates6;
  end

  always_ff @(posedge clk)
    saturations <=
        brood::TallyBits'(values6 || deltas6 ? $countones(saturated6) : 32'(total_saturates));

  // Each stage takes only some of its op.
  wire unused = &{source0, source1, backward_place, op6};
endmodule
