// Sums the gradient over a batch, and then takes a step of SGD. Its numbers count cycles as the
// evaluation network's do.
module brood_update (
    input logic clk,
    input brood::op_t op,
    input logic [4:0] weight_bits,
    // A step is the gradient shifted right by this. The random bits that fall off round it.
    input logic [4:0] shift,
    input logic [30:0] random,

    input logic [brood::Lanes*brood::WeightBits-1:0] weights2,
    input logic [brood::Lanes*brood::ValueBits-1:0] vector2,
    input logic [brood::ValueBits-1:0] scalar2,

    output logic write7,
    output logic [brood::RowBits-1:0] row7,
    output logic [brood::Lanes*brood::WeightBits-1:0] weights7,
    output logic [brood::TallyBits-1:0] saturations
);
  localparam int ValueBits = brood::ValueBits;
  localparam int WeightBits = brood::WeightBits;
  localparam int GradientBits = brood::ExactGradientBits;
  localparam int StepBits = (GradientBits > 32 ? GradientBits : 32) + 1;

  logic [2:0] pass1, pass2, pass3;
  logic [brood::RowBits-1:0] row1, row2, row3, row4, row5, row6;
  logic write4, write5, write6;
  logic [30:0] dither;
  always_ff @(posedge clk) begin
    {pass1, pass2, pass3} <= {op.pass, pass1, pass2};
    {row1, row2, row3, row4, row5, row6, row7} <= {op.row, row1, row2, row3, row4, row5, row6};
    {write4, write5, write6, write7} <= {pass3 == brood::Apply, write4, write5, write6};
    dither <= random & ~({31{1'b1}} << shift);
  end
  wire applies = pass3 == brood::Apply || write4 || write5 || write6;
  wire adds3 = pass3 == brood::OutputBackward || pass3 == brood::HiddenBackward;

  logic [brood::Lanes-1:0] saturated7;
  for (genvar i = 0; i < brood::Lanes; i++) begin : g_lane
    logic signed [2*ValueBits-1:0] product3;
    logic signed [GradientBits-1:0] gradient2, gradient3;
    logic signed [WeightBits-1:0] weight3, weight4, weight5;
    logic signed [StepBits-1:0] dithered4, step5, moved6;
    logic [WeightBits-1:0] held6, weight7;
    logic saturates6, saturates7;

    brood_memory #(brood::Rows, GradientBits) gradients (
        .clk,
        .write(adds3 || pass3 == brood::Clear),
        .write_at(row3),
        .written(adds3 ? gradient3 + GradientBits'(product3) : GradientBits'(0)),
        .read_at(row1),
        .read(gradient2)
    );
    brood_saturate #(StepBits, WeightBits) saturate (
        .number(moved6),
        .bits(weight_bits),
        .held(held6),
        .saturates(saturates6)
    );

    always_ff @(posedge clk) begin
      if (pass2 != brood::Idle) begin
        product3 <= $signed(vector2[i*ValueBits+:ValueBits]) * $signed(scalar2);
        gradient3 <= gradient2;
        weight3 <= weights2[i*WeightBits+:WeightBits];
      end
      if (applies) begin
        {weight4, weight5} <= {weight3, weight4};
        dithered4 <= StepBits'(gradient3) + StepBits'($signed({1'b0, dither}));
        step5 <= dithered4 >>> shift;
        moved6 <= StepBits'(weight5) - step5;
        {weight7, saturates7} <= {held6, saturates6};
      end
    end

    assign weights7[i*WeightBits+:WeightBits] = weight7;
    assign saturated7[i] = saturates7;
  end

  always_ff @(posedge clk) saturations <= write7 ? brood::TallyBits'($countones(saturated7)) : 0;

  wire unused = &op;
endmodule
