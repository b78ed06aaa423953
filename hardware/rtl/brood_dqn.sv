// A DQN trainer behind an AXI4-Lite port. docs/hardware.md has its register map and its arithmetic.
//
// The three networks run the same ops side by side. In an update the evaluation network takes a
// sample's first observation, and the other two its last.
module brood_dqn (
    input logic aclk,
    input logic aresetn,

    input  logic [13:0] s_axi_awaddr,
    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [31:0] s_axi_wdata,
    input  logic [ 3:0] s_axi_wstrb,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    output logic [ 1:0] s_axi_bresp,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    input  logic [13:0] s_axi_araddr,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    output logic [31:0] s_axi_rdata,
    output logic [ 1:0] s_axi_rresp,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready
);
  localparam int Lanes = brood::Lanes;
  localparam int LaneBits = brood::LaneBits;
  localparam int ValueBits = brood::ValueBits;
  localparam int WeightBits = brood::WeightBits;
  localparam int IndexBits = brood::IndexBits;
  localparam int RowBits = brood::RowBits;
  localparam int TallyBits = brood::TallyBits;
  localparam int Evaluation = 0, Target = 1, Action = 2;

  wire clk = aclk;

  // A reset waits until an update's weights are all written, so that they are never half new.
  logic commits, reset_due;
  wire  reset = reset_due && !commits;
  always_ff @(posedge clk) reset_due <= !aresetn || reset_due && commits;

  logic [11:0] word;
  logic [31:0] written, answer;
  logic whole, waits, write, read;
  assign {s_axi_bresp, s_axi_rresp} = 0;
  brood_axi axi (
      .reset(!aresetn),
      .awaddr(s_axi_awaddr),
      .awvalid(s_axi_awvalid),
      .awready(s_axi_awready),
      .wdata(s_axi_wdata),
      .wstrb(s_axi_wstrb),
      .wvalid(s_axi_wvalid),
      .wready(s_axi_wready),
      .bvalid(s_axi_bvalid),
      .bready(s_axi_bready),
      .araddr(s_axi_araddr),
      .arvalid(s_axi_arvalid),
      .arready(s_axi_arready),
      .rdata(s_axi_rdata),
      .rvalid(s_axi_rvalid),
      .rready(s_axi_rready),
      .*
  );

  logic [(brood::Layers+1)*(IndexBits+1)-1:0] widths;
  logic [brood::LevelBits-1:0] layers;
  logic [brood::ActionBits-1:0] actions, best_action, sample_action;
  logic [10:0] batch;
  logic [brood::SlotBits:0] capacity, filled;
  logic [brood::SlotBits-1:0] head;
  logic [9:0] n_step;
  logic [brood::DiscountFraction:0] gamma, discount;
  logic [4:0] step_shift;
  brood::formats_t formats;
  logic [31:0] seed;
  logic huber, double_q, act, update, copies_to_target, copies_to_action, busy;
  logic write_observation, write_before, write_after, write_outcome, write_weight;
  logic [1:0] weight_network;
  logic [RowBits+LaneBits-1:0] weight_at;
  logic [WeightBits-1:0] weight;
  logic [TallyBits+2:0] new_saturations;
  brood_registers registers (.*);

  brood::op_t op, network_op;
  logic learning, draw, drawn;
  brood_sequencer sequencer (.*);

  // Between commands, the networks read the row that the host points at.
  always_comb begin
    network_op = op;
    if (!busy) network_op.row = weight_at[LaneBits+:RowBits];
  end

  wire [IndexBits-1:0] index = busy ? IndexBits'(op.source) : IndexBits'(word[9:0]);
  logic [brood::ReturnBits-1:0] reward;
  logic [ValueBits-1:0] input_before, input_after;
  brood_replay replay (
      .inputs  (widths[IndexBits:0]),
      .sampling(busy),
      .action  (sample_action),
      .*
  );

  // They keep pace with the replay's reads.
  logic [2:0] loads;
  logic [IndexBits-1:0] index1, index2, index3;
  logic was_backward;
  always_ff @(posedge clk) begin
    loads <= {loads[1:0], op.pass == brood::Load};
    {index1, index2, index3} <= {index, index1, index2};
    was_backward <= op.pass == brood::OutputBackward;
  end

  logic [ValueBits-1:0] error;
  logic write7;
  logic [RowBits-1:0] row7;
  logic [Lanes*WeightBits-1:0] weights7;

  for (genvar n = Evaluation; n <= Action; n++) begin : g_network
    logic [Lanes*WeightBits-1:0] weights2;
    logic [Lanes*ValueBits-1:0] vector2;
    logic [ValueBits-1:0] scalar2, q;
    logic has_q;
    logic [brood::ActionBits-1:0] q_action;
    logic [TallyBits-1:0] saturations;
    logic [WeightBits-1:0] host_weight;

    wire observes = n == Action && write_observation;
    wire follows = n == Evaluation || (n == Target ? copies_to_target : copies_to_action);
    wire [Lanes-1:0] host_lane =
        Lanes'(write_weight && weight_network == n) << weight_at[LaneBits-1:0];

    brood_network #(.Learns(n == Evaluation)) network (
        .enable(n == Action ? !learning || double_q : learning),
        .op(network_op),
        .load(loads[2] || observes),
        .load_at(index3),
        .loaded(observes ? written[ValueBits-1:0] : n == Evaluation ? input_before : input_after),
        .write_lanes({Lanes{write7 && follows}} | host_lane),
        .write_row(write7 ? row7 : weight_at[LaneBits+:RowBits]),
        .written(write7 ? weights7 : {Lanes{written[WeightBits-1:0]}}),
        .*
    );
    always_ff @(posedge clk)
      host_weight <= weights2[weight_at[LaneBits-1:0]*WeightBits+:WeightBits];

    wire unused = &{vector2, scalar2, has_q, q_action};
  end

  assign weight = weight_network == 2'(Action) ? g_network[Action].host_weight :
      weight_network == 2'(Target) ? g_network[Target].host_weight :
      g_network[Evaluation].host_weight;

  logic error_saturated;
  brood_td_error td_error (
      .has_q(g_network[Action].has_q || g_network[Target].has_q),
      .q_action(g_network[Action].q_action),
      .choosing_q(learning && !double_q ? g_network[Target].q : g_network[Action].q),
      .evaluation_q(g_network[Evaluation].q),
      .target_q(g_network[Target].q),
      .action(sample_action),
      .take(op.pass == brood::OutputBackward && !was_backward),
      .saturated(error_saturated),
      .*
  );

  logic [TallyBits-1:0] weights_saturated;
  brood_update weight_update (
      .weight_bits(formats.weight_bits),
      .shift(step_shift),
      .random(seed[31:1]),
      .weights2(g_network[Evaluation].weights2),
      .vector2(g_network[Evaluation].vector2),
      .scalar2(g_network[Evaluation].scalar2),
      .saturations(weights_saturated),
      .*
  );

  // After a reset, what runs out of the pipeline does not count.
  logic counts;
  always_ff @(posedge clk) begin
    counts <= !reset && (counts || act || update);
    new_saturations <= !counts ? 0 : (TallyBits + 3)'(g_network[Evaluation].saturations) +
        (TallyBits + 3)'(g_network[Target].saturations) +
        (TallyBits + 3)'(g_network[Action].saturations) +
        (TallyBits + 3)'(weights_saturated) + (TallyBits + 3)'(error_saturated);
    if (reset) new_saturations <= 0;
  end
endmodule
