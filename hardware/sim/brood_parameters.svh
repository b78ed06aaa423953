// The trainer that `--arithmetic rtl` simulates. It is far larger than an FPGA, to take most runs.
localparam int Lanes = 16;
localparam int Inputs = 1024;
localparam int Hidden = 256;
localparam int Layers = 5;
localparam int Actions = 256;
localparam int Batch = 1024;
localparam int ReplaySteps = 131072;
localparam int ReplayValues = 8388608;
localparam int ValueBits = 18;
localparam int ValueFraction = 8;
localparam int WeightBits = 18;
localparam int WeightFraction = 12;
localparam bit Tunable = 1;
