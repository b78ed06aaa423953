#include "support/catch.hpp"
#include "support/networks.hpp"

namespace brood::test {
namespace {

/// Each layer, and then each link.
std::string outline(const Networks& space) {
  std::string text;
  for (const Networks::Layer& layer : space.layers()) {
    text += fmt::format("{}:{} ", layer.width, to_string(layer.activation));
  }
  for (const Networks::Link& link : space.links()) {
    text += fmt::format("{}{}{}/{} ", link.from, link.recurrent ? '~' : '-', link.to,
                        to_string(link.matrix.weights));
  }
  return text + fmt::format("out {}", space.output_layer);
}

TEST_CASE("A chain has tanh inside, and may leave its ends to the problem", "[evaluators]") {
  const std::string usual = "4:identity 16:tanh 2:identity 0-1/float 1-2/float out 2";
  CHECK(outline(parse_network("4-16-2")) == usual);
  CHECK(outline(parse_network(" in - 16 : tanh - out / float ", 4, 2)) == usual);
  CHECK(outline(parse_network("4-16-out", 4, 2)) == usual);
  CHECK(parse_network("4-16-2").genes() == 114);
}

TEST_CASE("Chains join by name into a graph, in any order", "[evaluators]") {
  CHECK(outline(parse_network("b-out/bit, in:sign-a=3:step/sign-b=5, in-out/byte, b~a", 9, 1)) ==
        "9:sign 3:step 5:tanh 1:identity 2-3/bit 0-1/sign 1-2/float 0-3/byte 2~1/float out 3");
  CHECK(outline(parse_network("in=1-out=2-echo=3~out")) ==
        "1:identity 2:identity 3:tanh 0-1/float 1-2/float 2~1/float out 1");
}

TEST_CASE("Weights are really packed", "[evaluators]") {
  const auto words = [](const char* type) {
    const Networks space = parse_network(fmt::format("256-256/{0}-256/{0}-10/{0}", type));
    return space.genes() - 522;  // The thresholds.
  };
  CHECK(words("float") == 133'632);
  CHECK(words("byte") * 4 == words("float"));
  CHECK(words("sign") * 32 == words("float"));
}

TEST_CASE("A genome's layout is fixed, since checkpoints hold it", "[evaluators]") {
  const Networks space = parse_network("5-2/byte-2/sign");
  Words genome(space.genes());
  space.links()[0].matrix.set(genome, 1, 0, -1 / 32.F);
  space.links()[0].matrix.set(genome, 4, 1, 100);
  space.links()[1].matrix.set(genome, 1, 1, 1);
  space.layers()[2].thresholds.set(genome, 0, 0, 1);
  CHECK(genome == Words{0xFF00, 0, 0, 127, 0, 2, 0, 0, 0x3F800000, 0});
  space.check(genome);
  genome[2] = 0x100;
  CHECK_REFUSED("past its last input", space.check(genome));
  genome[2] = 0;
  genome[6] = 0x7FC00000;
  CHECK_REFUSED("beyond its limit", space.check(genome));
}

TEST_CASE("A description that makes no network says why", "[evaluators]") {
  const auto [description, message] = GENERATE(table<std::string, std::string>({
      {"", "a layer's width or name is needed at the end"},
      {"16", "an input and an output layer"},
      {"16-16", "input layer is 16 wide, but must be 4"},
      {"4-16-3", "output layer is 3 wide, but must be 2"},
      {"in-0-out", "from 1 to 65536, not '0'"},
      {"in-99999999999-out", "from 1 to 65536"},
      {"in-1.5-out", "needed at '.5-out'"},
      {"in-8:tanhh-out", "must be identity, step,"},
      {"in-8/int8-out", "must be float, byte, bit or sign"},
      {"in-h-out", "'h' needs a width"},
      {"in-h=2-out,h=3~h", "two widths"},
      {"in-h=2:relu-out,h:step~h", "two activations"},
      {"in-h=2-h-out", "loop"},
      {"in-out,in-out/bit", "stands twice"},
      {"in-out~in", "into the input"},
      {"in-out,lost=2-out", "'lost' gets nothing"},
      {"in-out,in-idle=2", "'idle' gives nothing"},
      {"in-20000-out", "the limit is 12000"},
      {"in-60000:sign-60000:sign-out", "more than 1073741824 weights"},
  }));
  INFO(description);
  const std::string& text = description;
  CHECK_REFUSED(message, parse_network(text, 4, 2));
}

TEST_CASE("A network may have 32 layers", "[evaluators]") {
  std::string chain = "1";
  for (int layer = 1; layer < 32; ++layer) chain += "-1";
  CHECK(parse_network(chain).layer_count == 32);
  CHECK_REFUSED("more than 32 layers", parse_network(chain + "-1"));
}

}  // namespace
}  // namespace brood::test
