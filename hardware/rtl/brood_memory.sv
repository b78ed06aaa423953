// A memory with a write port and a read port. A read takes one cycle.
module brood_memory #(
    parameter int Words = 16,
    parameter int Bits  = 16
) (
    input  logic                     clk,
    input  logic                     write,
    input  logic [$clog2(Words)-1:0] write_at,
    input  logic [         Bits-1:0] written,
    input  logic [$clog2(Words)-1:0] read_at,
    output logic [         Bits-1:0] read
);
  // Nothing uses a word that is read as it is written.
  (* no_rw_check *) logic [Bits-1:0] words[Words];

  always_ff @(posedge clk) begin
    if (write) words[write_at] <= written;
    read <= words[read_at];
  end
endmodule
