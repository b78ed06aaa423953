// Turns a command into ops, one in each cycle. A pass is two nested loops, and the next one waits
// until the results that it needs have left the pipeline.
module brood_sequencer (
    input logic clk,
    input logic reset,
    // The inputs, and then each hidden layer's neurons.
    input logic [(brood::Layers+1)*(brood::IndexBits+1)-1:0] widths,
    input logic [brood::LevelBits-1:0] layers,
    input logic [brood::ActionBits-1:0] actions,
    input logic [10:0] batch,

    input  logic act,
    input  logic update,
    output logic busy,
    output logic learning,
    // Weights are being written.
    output logic commits,

    output logic draw,
    input logic drawn,
    input logic [brood::ActionBits-1:0] sample_action,

    output brood::op_t op
);
  localparam int LaneBits = brood::LaneBits;
  localparam int GroupBits = brood::GroupBits;
  localparam int IndexBits = brood::IndexBits;
  localparam int CountBits = brood::CountBits;
  localparam int RowBits = brood::RowBits;

  // The cycles that the results of a pass take.
  localparam logic [4:0] ForInputs = 3;
  localparam logic [4:0] ForGradient = 2;
  localparam logic [4:0] ForLanes = 6;
  localparam logic [4:0] ForTotal = 5'(6 + LaneBits);
  localparam logic [4:0] ForError = 5'(9 + LaneBits);
  localparam logic [4:0] ForEverything = 5'(10 + LaneBits);

  logic [2:0] pass;
  logic [4:0] pause;
  logic [10:0] sample;
  // The level that the pass reads.
  logic [brood::LevelBits-1:0] level;
  logic [CountBits-1:0] outer, inner, outer_last, inner_last;
  logic [RowBits-1:0] row, last_row, action_row;
  logic [(brood::Layers+1)*RowBits-1:0] first_rows;

  wire [brood::LevelBits-1:0] above = level + 1;
  wire [CountBits-1:0] width = CountBits'(widths[level*(IndexBits+1)+:IndexBits+1]);
  wire [CountBits-1:0] width_above = CountBits'(widths[above*(IndexBits+1)+:IndexBits+1]);
  wire [CountBits-1:0] groups = ((width - 1) >> LaneBits) + 1;
  wire [CountBits-1:0] last_group_above = (width_above - 1) >> LaneBits;
  wire inner_ends = inner == inner_last;
  wire outer_ends = outer == outer_last;
  wire forward = pass == brood::HiddenForward || pass == brood::OutputForward;
  wire threshold = forward ? inner_ends : outer_ends;
  wire [CountBits-1:0] source = forward || pass == brood::Load ? inner : outer;
  wire by_groups = pass == brood::OutputForward || pass == brood::OutputBackward;

  wire [IndexBits-1:0] index = IndexBits'(by_groups ? source << LaneBits : source);

  assign busy = pass != brood::Idle || pause != 0;
  assign commits = learning && (pass == brood::Apply || pass == brood::Idle && pause != 0);

  always_ff @(posedge clk) begin
    op.pass <= brood::Idle;
    op.first <= inner == 0;
    op.keeps <= inner_ends && (forward || !threshold && level != 0);
    op.threshold <= threshold;
    op.row <= row;
    op.source <= {level, index};
    op.other <= {above, GroupBits'(forward ? outer : inner)};
    op.action <= brood::ActionBits'(outer);
    draw <= 0;

    if (pause != 0 || pass == brood::Load && !drawn) begin
      if (pause != 0) pause <= pause - 1;
      {outer, inner} <= 0;
      case (pass)
        brood::Load: {outer_last, inner_last, row} <= {CountBits'(0), width - 1'b1, RowBits'(0)};
        brood::HiddenForward: begin
          {outer_last, inner_last} <= {last_group_above, width};
          if (level == 0) row <= 0;
          first_rows[level*RowBits+:RowBits] <= level == 0 ? 0 : row;
        end
        brood::OutputForward: {outer_last, inner_last} <= {CountBits'(actions) - 1'b1, groups};
        brood::OutputBackward: {outer_last, inner_last, row} <= {groups, CountBits'(0), action_row};
        brood::HiddenBackward:
        {outer_last, inner_last, row} <=
            {width, last_group_above, first_rows[level*RowBits+:RowBits]};
        default:
        {outer_last, inner_last, row} <= {CountBits'(0), CountBits'(last_row), RowBits'(0)};
      endcase
    end else if (pass == brood::Idle) begin
      {learning, draw, sample, level} <= {update, update, 11'd1, brood::LevelBits'(0)};
      if (update) {pass, pause} <= {brood::Load, 5'd1};
      else if (act) {pass, pause} <= {brood::HiddenForward, 5'd1};
    end else begin
      op.pass <= pass;
      inner <= inner_ends ? 0 : inner + 1;
      if (inner_ends) outer <= outer + 1;

      // Only the backward pass of a hidden layer takes its rows out of order.
      if (pass != brood::HiddenBackward) row <= row + 1;
      else if (inner_ends) row <= first_rows[level*RowBits+:RowBits] + RowBits'(outer) + 1;
      else row <= row + RowBits'(outer_last) + 1;

      if (pass == brood::OutputForward) begin
        last_row <= row;
        if (inner == 0 && outer == CountBits'(sample_action)) action_row <= row;
      end

      if (inner_ends && outer_ends) begin
        case (pass)
          brood::Load: {pass, pause} <= {brood::HiddenForward, ForInputs};
          brood::HiddenForward:
          {pass, pause, level} <= {above == layers ? brood::OutputForward : pass, ForLanes, above};
          brood::OutputForward:
          if (!learning) {pass, pause} <= {brood::Idle, ForEverything};
          else {pass, pause} <= {sample == 1 ? brood::Clear : brood::OutputBackward, ForError};
          brood::Clear: {pass, pause} <= {brood::OutputBackward, ForGradient};
          brood::OutputBackward: begin
            {pass, pause, level} <= {brood::HiddenBackward, ForLanes, level - 1'b1};
            // The next sample is drawn during the rest of this one.
            draw <= sample != batch;
          end
          brood::HiddenBackward:
          if (level != 0) {pause, level} <= {ForTotal, level - 1'b1};
          else {pass, pause, sample} <=
              {sample == batch ? brood::Apply : brood::Load, ForGradient, sample + 1'b1};
          default: {pass, pause} <= {brood::Idle, ForEverything};
        endcase
      end
    end

    // The pause lets what is in the pipeline run out.
    if (reset)
      {pass, pause, learning, draw, op.pass} <= {brood::Idle, ForEverything, 2'b0, brood::Idle};
  end
endmodule
