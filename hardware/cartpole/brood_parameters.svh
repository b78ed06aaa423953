// The parameters of Brood's DQN trainer. docs/hardware.md explains them.
localparam int Lanes = 16;
localparam int Inputs = 4;
localparam int Hidden = 32;
localparam int Layers = 1;
localparam int Actions = 2;
localparam int Batch = 32;
localparam int ReplaySteps = 8192;
localparam int ReplayValues = 32768;
localparam int ValueBits = 16;
localparam int ValueFraction = 8;
localparam int WeightBits = 16;
localparam int WeightFraction = 12;
localparam bit Tunable = 0;
