// The sizes and types that follow from the parameters.
//
// Tools disagree on the width and the sign of a cast inside a larger expression. So the tests also
// run the design as Yosys reads it.
package brood;
  `include "brood_parameters.svh"

  localparam int LaneBits = $clog2(Lanes);
  localparam int Groups = (Hidden + Lanes - 1) / Lanes;
  localparam int Widest = Inputs > Groups * Lanes ? Inputs : Groups * Lanes;

  // A row of weights has one for each lane. A hidden layer has a row for each group of neurons and
  // each input. The output layer has one for each action and each group of inputs. The thresholds
  // count as one more input, or group.
  localparam int Rows =
      Groups * (Inputs + 1 + (Layers - 1) * (Hidden + 1)) + Actions * (Groups + 1);
  localparam int RowBits = $clog2(Rows);

  // A value's place is its level (0 for the inputs), its group and its lane.
  localparam int LevelBits = $clog2(Layers + 1);
  localparam int GroupBits = Widest > Lanes ? $clog2(Widest) - LaneBits : 1;
  localparam int IndexBits = GroupBits + LaneBits;
  localparam int PlaceBits = LevelBits + IndexBits;

  localparam int ActionBits = $clog2(Actions + 1);
  localparam int SlotBits = $clog2(ReplaySteps);
  localparam int CountBits = (RowBits > IndexBits ? RowBits : IndexBits) + 1;
  localparam int TallyBits = LaneBits + 1;

  // No sum can overflow.
  localparam int MaxSteps = 1000;
  localparam int ReturnBits = ValueBits + $clog2(MaxSteps);
  localparam int SumBits = ValueBits + WeightBits + $clog2(Widest + 1);
  localparam int ExactGradientBits = 2 * ValueBits + $clog2(Batch + 1);
  localparam int DiscountFraction = 15;

  localparam logic [2:0] Idle = 0;
  localparam logic [2:0] Load = 1;
  localparam logic [2:0] HiddenForward = 2;
  localparam logic [2:0] OutputForward = 3;
  localparam logic [2:0] Clear = 4;
  localparam logic [2:0] OutputBackward = 5;
  localparam logic [2:0] HiddenBackward = 6;
  localparam logic [2:0] Apply = 7;

  // What all lanes do with one row of weights.
  typedef struct packed {
    logic [2:0] pass;
    // Whether it starts a sum, and whether it ends one that is wanted.
    logic first;
    logic keeps;
    // Whether -1 stands in for the source.
    logic threshold;
    logic [RowBits-1:0] row;
    logic [PlaceBits-1:0] source;
    // The level and group of the results of a forward pass, or of the deltas that a backward one
    // reads.
    logic [LevelBits+GroupBits-1:0] other;
    logic [ActionBits-1:0] action;
  } op_t;

  typedef struct packed {
    logic [4:0] value_bits;
    logic [4:0] value_fraction;
    logic [4:0] weight_bits;
    logic [4:0] weight_fraction;
  } formats_t;
endpackage
