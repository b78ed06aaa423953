// An AXI4-Lite slave that takes one transfer at a time. Either side may stall for any time.
//
// Every response is OKAY, since an error would kill the host's process on a Zynq.
module brood_axi (
    input logic clk,
    input logic reset,

    input  logic [13:0] awaddr,
    input  logic        awvalid,
    output logic        awready,
    input  logic [31:0] wdata,
    input  logic [ 3:0] wstrb,
    input  logic        wvalid,
    output logic        wready,
    output logic        bvalid,
    input  logic        bready,
    input  logic [13:0] araddr,
    input  logic        arvalid,
    output logic        arready,
    output logic [31:0] rdata,
    output logic        rvalid,
    input  logic        rready,

    // These are steady for some cycles before `write` or `read`, so that what depends on them may
    // take as long.
    output logic [11:0] word,
    output logic [31:0] written,
    output logic        whole,
    input  logic        waits,
    output logic        write,
    output logic        read,
    input  logic [31:0] answer
);
  localparam logic [2:0] Free = 0, Accept = 1, Settle = 2, Settled = 5, Transfer = 6, Respond = 7;
  logic [2:0] state;
  logic writes;

  assign awready = state == Accept && writes;
  assign wready = awready;
  assign arready = state == Accept && !writes;
  assign write = state == Transfer && writes;
  assign read = state == Transfer && !writes;
  assign bvalid = state == Respond && writes;
  assign rvalid = state == Respond && !writes;

  // If both are asked for, they take turns.
  wire takes_write = awvalid && wvalid && !(arvalid && writes);

  always_ff @(posedge clk) begin
    case (state)
      Free: if (takes_write || arvalid) {state, writes} <= {Accept, takes_write};
      Accept:
      {state, word, written, whole} <=
          {Settle, writes ? awaddr[13:2] : araddr[13:2], wdata, &wstrb};
      Transfer: {state, rdata} <= {Respond, answer};
      Respond: if (writes ? bready : rready) state <= Free;
      default: state <= waits ? Settle : state == Settled ? Transfer : state + 1;
    endcase
    if (reset) {state, writes} <= {Free, 1'b0};
  end

  wire unused = &{awaddr[1:0], araddr[1:0]};
endmodule
