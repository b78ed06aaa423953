// Watches the three networks' Q-values go by, and finds the best action and the TD error. That is
// ready four cycles after the last of them, and is held from `take` on.
module brood_td_error (
    input logic clk,
    input brood::formats_t formats,
    input logic huber,

    input logic has_q,
    input logic [brood::ActionBits-1:0] q_action,
    input logic [brood::ValueBits-1:0] choosing_q,
    input logic [brood::ValueBits-1:0] evaluation_q,
    input logic [brood::ValueBits-1:0] target_q,

    // Of the sample.
    input logic [brood::ActionBits-1:0] action,
    input logic [brood::ReturnBits-1:0] reward,
    input logic [brood::DiscountFraction:0] discount,

    input logic take,
    output logic [brood::ActionBits-1:0] best_action,
    output logic [brood::ValueBits-1:0] error,
    output logic saturated
);
  localparam int ValueBits = brood::ValueBits;
  localparam int Fraction = brood::DiscountFraction;
  localparam int ErrorBits = brood::ReturnBits + 2;

  logic signed [ValueBits-1:0] best, ahead, taken;
  logic signed [ValueBits+Fraction+1:0] discounted;
  logic signed [ErrorBits-1:0] goal, exact;

  wire signed [ErrorBits-1:0] one = ErrorBits'(1) << formats.value_fraction;
  wire signed [ErrorBits-1:0] clipped = exact > one ? one : exact < -one ? -one : exact;

  wire signed [ValueBits+Fraction+1:0] rounded = (discounted + 2 ** (Fraction - 1)) >>> Fraction;

  logic [ValueBits-1:0] held;
  logic saturates;
  brood_saturate #(ErrorBits, ValueBits) saturate (
      .number(exact),
      .bits(formats.value_bits),
      .held,
      .saturates
  );

  always_ff @(posedge clk) begin
    if (has_q && (q_action == 0 || $signed(choosing_q) > best))
      {best_action, best, ahead} <= {q_action, choosing_q, target_q};
    if (has_q && q_action == action) taken <= evaluation_q;

    discounted <= ahead * $signed({1'b0, discount});
    goal <= ErrorBits'($signed(reward)) + ErrorBits'(rounded);
    exact <= ErrorBits'(taken) - goal;

    if (take) error <= huber ? ValueBits'(clipped) : held;
    saturated <= take && !huber && saturates;
  end

  wire unused = &{formats, clipped, rounded};
endmodule
