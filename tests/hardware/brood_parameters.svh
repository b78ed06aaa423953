// A trainer with few lanes, narrow words, and no size that is a power of 2.
localparam int Lanes = 4;
localparam int Inputs = 7;
localparam int Hidden = 10;
localparam int Layers = 3;
localparam int Actions = 3;
localparam int Batch = 6;
localparam int ReplaySteps = 50;
localparam int ReplayValues = 300;
localparam int ValueBits = 9;
localparam int ValueFraction = 5;
localparam int WeightBits = 11;
localparam int WeightFraction = 8;
localparam bit Tunable = 0;
