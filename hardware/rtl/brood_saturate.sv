// Holds a signed number to the range of `bits` bits.
module brood_saturate #(
    parameter int InBits  = 32,
    parameter int OutBits = 16
) (
    input  logic [ InBits-1:0] number,
    input  logic [        4:0] bits,
    output logic [OutBits-1:0] held,
    output logic               saturates
);
  wire [InBits-1:0] signs = {InBits{number[InBits-1]}};
  wire [InBits-1:0] beyond = {InBits{1'b1}} << (bits - 5'd1);

  assign saturates = ((number ^ signs) & beyond) != 0;
  assign held = saturates ? OutBits'(~beyond ^ signs) : OutBits'(number);
endmodule
