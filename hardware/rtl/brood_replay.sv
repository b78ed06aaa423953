// The replay memory: a ring of steps, each with the observations before and after it. A draw picks
// a step at random, and follows its episode for an n-step return.
module brood_replay (
    input logic clk,
    input logic reset,
    input logic [brood::IndexBits:0] inputs,
    input logic [brood::SlotBits:0] capacity,
    input logic [brood::SlotBits:0] filled,
    input logic [brood::SlotBits-1:0] head,
    input logic [9:0] n_step,
    input logic [brood::DiscountFraction:0] gamma,

    // These write the step at the head, unless `sampling`.
    input logic sampling,
    input logic write_before,
    input logic write_after,
    input logic write_outcome,
    input logic [31:0] written,

    // It starts the random numbers, while not `sampling`.
    input logic [31:0] seed,
    input logic draw,
    output logic drawn,
    output logic [brood::ActionBits-1:0] action,
    output logic [brood::ReturnBits-1:0] reward,
    output logic [brood::DiscountFraction:0] discount,

    // The input that is written, or that is read from the sample three cycles later.
    input logic [brood::IndexBits-1:0] index,
    output logic [brood::ValueBits-1:0] input_before,
    output logic [brood::ValueBits-1:0] input_after
);
  localparam int ValueBits = brood::ValueBits;
  localparam int SlotBits = brood::SlotBits;
  localparam int ReturnBits = brood::ReturnBits;
  localparam int Fraction = brood::DiscountFraction;
  localparam int AtBits = $clog2(brood::ReplayValues);

  typedef struct packed {
    logic [brood::ActionBits-1:0] action;
    logic last;
    logic terminated;
    logic [ValueBits-1:0] reward;
  } outcome_t;

  // The sample's first step and its last.
  logic [SlotBits-1:0] first, last;

  logic [AtBits-1:0] before_start, after_start, before_at, after_at;
  logic [ValueBits-1:0] before_read, after_read;
  always_ff @(posedge clk) begin
    before_start <= AtBits'(first) * AtBits'(inputs);
    after_start <= AtBits'(last) * AtBits'(inputs);
    before_at <= before_start + AtBits'(index);
    after_at <= after_start + AtBits'(index);
    {input_before, input_after} <= {before_read, after_read};
  end

  outcome_t outcome_read, outcome;
  brood_memory #(brood::ReplayValues, ValueBits) befores (
      .clk,
      .write(write_before),
      .write_at(before_at),
      .written(written[ValueBits-1:0]),
      .read_at(before_at),
      .read(before_read)
  );
  brood_memory #(brood::ReplayValues, ValueBits) afters (
      .clk,
      .write(write_after),
      .write_at(after_at),
      .written(written[ValueBits-1:0]),
      .read_at(after_at),
      .read(after_read)
  );
  brood_memory #(brood::ReplaySteps, brood::ActionBits + 2 + ValueBits) outcomes (
      .clk,
      .write(write_outcome),
      .write_at(last),
      .written({written[20+:brood::ActionBits], written[19:18], written[ValueBits-1:0]}),
      .read_at(last),
      .read(outcome_read)
  );

  // Marsaglia's xorshift32.
  logic [31:0] random;
  wire [31:0] mixed = random ^ random << 13;
  wire [31:0] stirred = mixed ^ mixed >> 17;

  localparam logic [2:0] Done = 0, Scale = 1, Pick = 2, Read = 3, Latch = 4, Multiply = 5, Add = 6;
  logic [2:0] state;
  logic [9:0] steps_left;
  logic [SlotBits-1:0] next;
  logic [SlotBits+24:0] scaled;
  logic signed [ValueBits+Fraction+1:0] weighted;
  logic [2*Fraction+1:0] decayed;

  wire signed [ValueBits+Fraction+1:0] term = (weighted + 2 ** (Fraction - 1)) >>> Fraction;
  assign drawn = state == Done && !draw;

  always_ff @(posedge clk) begin
    scaled <= random[31:8] * filled;
    outcome <= outcome_read;
    next <= {1'b0, last} + 1 >= capacity ? 0 : last + 1;
    weighted <= $signed(outcome.reward) * $signed({1'b0, discount});
    decayed <= discount * gamma;

    case (state)
      Done:
      if (draw) begin
        random <= stirred ^ stirred << 5;
        state  <= Scale;
      end else if (!sampling) begin
        {first, last, random} <= {head, head, seed};
      end
      Pick: begin
        {first, last} <= {2{scaled[24+:SlotBits]}};
        {reward, discount, steps_left} <= {ReturnBits'(0), 1'b1, Fraction'(0), n_step};
        state <= Read;
      end
      Add: begin
        if (steps_left == n_step) action <= outcome.action;
        reward <= reward + ReturnBits'(term);
        discount <= outcome.terminated ? 0 :
            decayed[Fraction+:Fraction+1] + (Fraction + 1)'(decayed[Fraction-1]);
        steps_left <= steps_left - 1;
        if (steps_left == 1 || outcome.last || next == head) state <= Done;
        else {last, state} <= {next, Read};
      end
      Scale, Read, Latch, Multiply: state <= state + 1;
      default: state <= Done;
    endcase
    if (reset) state <= Done;
  end

  wire unused = &{written, scaled, decayed, term};
endmodule
