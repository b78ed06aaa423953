// Adds up the lanes' sums, a level of a tree in each cycle, and then rounds the total to a value.
module brood_total (
    input logic clk,
    input brood::formats_t formats,
    input logic [brood::Lanes*brood::SumBits-1:0] sums,
    input logic is_q,
    input logic is_delta,
    // A delta is 0 unless its neuron is active.
    input logic active,
    input logic [brood::ActionBits-1:0] action,
    input logic [brood::PlaceBits-1:0] place,

    output logic has_q,
    output logic has_delta,
    output logic [brood::ActionBits-1:0] total_action,
    output logic [brood::PlaceBits-1:0] total_place,
    output logic [brood::ValueBits-1:0] total,
    output logic saturates
);
  localparam int Lanes = brood::Lanes;
  localparam int SumBits = brood::SumBits;
  localparam int TagBits = 3 + brood::ActionBits + brood::PlaceBits;

  logic [brood::LaneBits-1:0] under_way;
  wire adds = is_q || is_delta || under_way != 0;
  always_ff @(posedge clk) under_way <= brood::LaneBits'({under_way, is_q || is_delta});

  // The children of node n are 2 n and 2 n + 1.
  for (genvar n = 2 * Lanes - 1; n > 0; n--) begin : g_node
    logic signed [SumBits-1:0] sum;
    if (n >= Lanes) begin : g_leaf
      assign sum = sums[(n-Lanes)*SumBits+:SumBits];
    end else begin : g_adder
      always_ff @(posedge clk) if (adds) sum <= g_node[2*n].sum + g_node[2*n+1].sum;
    end
  end

  logic [brood::LaneBits*TagBits-1:0] tags;
  logic root_is_q, root_is_delta, counts;
  logic [brood::ActionBits+brood::PlaceBits-1:0] destination;
  assign {root_is_q, root_is_delta, counts, destination} =
      tags[(brood::LaneBits-1)*TagBits+:TagBits];

  wire signed [SumBits-1:0] rounded = g_node[1].sum >>> formats.weight_fraction;
  logic [brood::ValueBits-1:0] held;
  logic overflows;
  brood_saturate #(SumBits, brood::ValueBits) saturate (
      .number(rounded),
      .bits(formats.value_bits),
      .held,
      .saturates(overflows)
  );

  always_ff @(posedge clk) begin
    tags <= (brood::LaneBits * TagBits)'(
        {tags, is_q, is_delta, is_q || is_delta && active, action, place});
    {has_q, has_delta, total_action, total_place} <= {root_is_q, root_is_delta, destination};
    total <= counts ? held : 0;
    saturates <= counts && overflows;
  end

  wire unused = &formats;
endmodule
