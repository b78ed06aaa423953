#include "problems/src/tables/table_file.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numeric>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::test {
namespace {

using namespace std::string_literals;
using detail::TableFile;
using Names = std::vector<std::string>;
using Values = std::vector<double>;
using Indices = std::vector<std::uint32_t>;
using Faults = std::vector<std::pair<std::string, std::string>>;

TableFile table_of(std::string_view text) { return TableFile(Sandbox().write("t.csv", text)); }

Values values_of(const TableFile& table, const Names& names) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) columns.push_back(table.column(name));
  return table.numbers(columns);
}

Values x_of(std::string_view text) { return values_of(table_of(text), {"x"}); }

/// The labels of a semicolon table that has these in its second column.
detail::Labels labels_of(const Names& cells) {
  return table_of(fmt::format("x;y\n0;{}\n", fmt::join(cells, "\n0;"))).labels(1, false);
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8U : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8U);
  }
  return bytes;
}

TEST_CASE("A table reads the same however it was saved", "[problems]") {
  const std::string text = GENERATE(
      as<std::string>(), "x,y,kind\n1.5,-2,cat\n3,0.25,dog\n",
      "x;y;kind\r\n1,5;-2;cat\r\n3;0,25;dog", "x\ty\tkind\r1,5\t-2\tcat\r3\t0,25\tdog\r",
      "\xEF\xBB\xBFx,y,kind\n1.5,-2,cat\n3,0.25,dog\n\x1A",
      "sep=;\nx;y;kind\n1.5;-2;cat\n3;0.25;dog\n", "sep=|\r\nx|y|kind\n1.5|-2|cat\n3|0.25|dog\n",
      "Pets, by size, 2024\nx;y;kind\n1,5;-2;cat\n3;0,25;dog\n",
      "Pets;;\nDate;2024;\n;;\nx;y;kind\n1,5;-2;cat\n;;\n3;0,25;dog\n;;\n",
      "Pets, small\nby us\n2024\nx,y,kind\n1.5,-2,cat\n3,0.25,dog\n",
      "Pets, big, small, wet, dry\nx,y,kind\n1.5,-2,cat\n3,0.25,dog\n",
      "Pets, small, 2024\nx,y,kind\n1.5,-2,cat\n3,0.25,dog\n",
      "Pets, small, tame\n\nx,y,kind\n1.5,-2,cat\n3,0.25,dog\n",
      "# a, b, c\n# 5, \"open\nx,y,kind\n1.5,-2,\"cat\"\n3,0.25,dog\n",
      "\n \nx,y,kind\n\n1.5,-2,cat\n\t\n3,0.25,dog\n\n", "x,y,kind,\n1.5,-2,cat,\n3,0.25,dog,\n",
      "x,y,kind\n1.5,-2,cat,\n3,0.25,dog\n", "x,y,kind,,\n1.5,-2,cat\n3,0.25,dog\n",
      "\"x\",\"y\",\"kind\"\n\"1,5\",\"-2\",\"cat\"\n\"3\",\"0,25\",\"dog\"\n",
      "# x,y,kind\n1.5,-2,cat\n3,0.25,dog\n", "#x;y;kind\n1,5;-2;cat\n3;0,25;dog\n",
      "# Pets\n# x y kind\n1.5 -2 cat\n# one more\n3 0.25 dog\n# the end",
      "# x y kind\n1.5,-2,cat\n3,0.25,dog\n", "# x, y, kind\n1.5 -2 cat\n3 0.25 dog\n",
      "# x y kind\n1.5\t-2\tcat\n3\t0.25\tdog\n", "x y kind\n1,5 -2 cat\n3 0,25 dog\n",
      "    x     y  kind \r\n  1.5    -2   cat\r\n \r\n    3 \t0.25 \"dog\"  \r\n",
      " x , \"y\" ,\u00A0kind\n1.5\u00A0,\t\u22122, \" cat \"\n+3.,2.5E-1,dog\u202F\n");
  INFO(text);
  const TableFile table = table_of(text);
  CHECK(table.names() == Names{"x", "y", "kind"});
  CHECK(table.rows() == 2);
  CHECK(values_of(table, {"y", "x"}) == Values{-2, 1.5, 0.25, 3});
  CHECK(table.labels(2, false).names == Names{"cat", "dog"});
}

TEST_CASE("The language of a table does not decide its encoding", "[problems]") {
  using Spellings = std::pair<std::string, std::string>;
  const auto [saved, name] = GENERATE(values<Spellings>({{"posición", "posición"},
                                                         {"heating (°C)", "heating (°C)"},
                                                         {"länge", "länge"},
                                                         {"ni\xF1o", "niño"},
                                                         {"cr\xE8me", "crème"},
                                                         {"VG", "VG"},
                                                         {"Ã©", "Ã©"},
                                                         {"\xABMA\xC7\xC3\xBB", "«MAÇÃ»"}}));
  CHECK(table_of(saved + ",estado\n1,VG\n2,EX\n3,VG\n").names() == Names{name, "estado"});
}

TEST_CASE("A table's names and labels come out as UTF-8", "[problems]") {
  const std::u16string wide = u"Größe\t€\r\n1\tcafé\r\n";
  for (const std::string& text :
       {"Größe,€\n1,café\n"s, "Gr\366\337e,\200\n1,caf\351\n"s, utf16(wide, false),
        utf16(wide, true), utf16(u"\uFEFF" + wide, false), utf16(u"\uFEFF" + wide, true)}) {
    const TableFile table = table_of(text);
    CHECK(table.names() == Names{"Größe", "€"});
    CHECK(table.labels(1, false).names == Names{"café"});
  }
}

TEST_CASE("A column's name may hold any text", "[problems]") {
  CHECK(table_of("\"a,\"\"b\"\"\",c\\,\"d\r\ne\",5\" nail,\"Big\" Ben\n1,2,3,4,5\n").names() ==
        Names{"a,\"b\"", "c\\", "d\ne", "5\" nail", "\"Big\" Ben"});
  CHECK(table_of("# note\n#,x\n1,2\n").names() == Names{"#", "x"});
  CHECK(table_of("a;b,c\n1,2\n").names() == Names{"a;b", "c"});
  CHECK(table_of("x, cm;y, cm;z\n1,5;2,5;3\n").names() == Names{"x, cm", "y, cm", "z"});
  CHECK(table_of("id,2019,2020\n1,2,3\n").names() == Names{"id", "2019", "2020"});
  CHECK(table_of("\"400\",\"410\"\n1,2\n").names() == Names{"400", "410"});
  CHECK(table_of("0,1,2,kind\n5,6,7,cat\n").names() == Names{"0", "1", "2", "kind"});
}

TEST_CASE("Columns without a header are numbered, and no row is lost", "[problems]") {
  const auto [text, first] = GENERATE(
      table<std::string, double>({{"1,2,3\n4,5,6\n", 1},
                                  {"1.0e+00 2.0e+00 3.0e+00\n4.0e+00 5.0e+00 6.0e+00\n", 1},
                                  {"Iris\n5,1;3,5;setosa\n4;3;setosa\n", 5.1},
                                  {"# seed 42 used\n1 2 3\n4 5 6\n", 1},
                                  {"0,1,2\n4,5,6\n", 0},
                                  {"1,,\n4,5,6\n", 1},
                                  {"1,inf,nan\n4,5,6\n", 1},
                                  {"1,5 2,5 3,5\n4 5,5 6,5\n", 1.5}}));
  INFO(text);
  const TableFile read = table_of(text);
  CHECK(read.names() == Names{"x0", "x1", "x2"});
  CHECK(values_of(read, {"x0"}) == Values{first, 4});
  CHECK_THAT(read.notes().at(0), mentions("not a header, so the columns are x0 to x2"));
  CHECK_REFUSED("the columns are 'x0' to 'x2'", read.column("y"));
}

TEST_CASE("The names that pandas makes up are told from a row", "[problems]") {
  CHECK(table_of("0,1,2\n0.5,1.5,2.5\n").names() == Names{"0", "1", "2"});
  CHECK(table_of("0,1,2,cat\n5,6,7,dog\n8,9,9,cat\n").rows() == 3);
}

TEST_CASE("A space or a # may be part of a name or a number", "[problems]") {
  CHECK(table_of("Petal Width\n1\n2\n").names() == Names{"Petal Width"});
  CHECK(table_of("a b,c d\n1,2\n").names() == Names{"a b", "c d"});
  CHECK(table_of("a b\tc\n1\t2\n").names() == Names{"a b", "c"});
  CHECK(table_of("# of rooms,price\n1,2\n").names() == Names{"# of rooms", "price"});
  CHECK(table_of("# rooms,price\n1,2\n").column("# rooms") == 0);
  CHECK(x_of("x\n1 234\n2 345\n") == Values{1234, 2345});
  CHECK(x_of("x y\n1 234\n2 345\n") == Values{1, 2});
  CHECK(x_of("# x\n1\n2\n") == Values{1, 2});
  CHECK(x_of("   x  y\n0  5  6\n1  7  8\n") == Values{5, 7});
}

const std::string kPeople = "name,x,y\nAnn,1,10.5\nBob,2,30\nCy,3,20\nDee,4,50\nEd,5,40\n";
const std::string kNumbers = "x,y\n1,10.5\n2,30\n3,20\n4,50\n5,40\n";

TEST_CASE("Summary rows are left out, with a note", "[problems]") {
  const std::string text = GENERATE(
      kPeople + "Total,15,150.5\n", kPeople + "GRAND TOTAL:,15,150.5", kPeople + "Total,,150.5\n",
      kPeople + "mean,3,30.1\n", kPeople + "Average,3,30\n", kPeople + "\nTotal,99,999\n",
      kPeople + ",,\nSum,15,150.5\nMean,3,30.1\nMedian,3,30\nMax,5,50\n",
      kPeople + "Min,1,10.5\nMax,5,50\n", kPeople + "Total,3,150.5\n", kPeople + ",15,150.5\n",
      kPeople + "Yhteensä,15,150.5\n", kPeople + "Total (5 people),15,150.5\n",
      kNumbers + "Total,150.5\n", kNumbers + "15,Total\n", kNumbers + "Total,15,150.5\n",
      kNumbers + "15,150.5,Sum\n", kNumbers + "Total,\n", kNumbers + "15,150.5\n",
      kNumbers + "\n,150.5\n", "x y\n1 2\n2 4\n3 1\n4 2\n5 0\nGrand Total 15 9\n"s,
      "n;x;y\na;1;1.000,5\nb;2;900\nc;3;800\nd;4;700\ne;5;599,5\nSumme;15;4.000\n"s);
  INFO(text);
  const TableFile table = table_of(text);
  CHECK(values_of(table, {"x"}) == Values{1, 2, 3, 4, 5});
  CHECK_THAT(table.notes().at(0), mentions("left out"));
}

TEST_CASE("A row that may be data is kept", "[problems]") {
  const std::string text = GENERATE(
      kPeople + "Max,5,50\n", kPeople + "\nMax,6,7\n", kPeople + "Total Recall,6,7\n",
      kPeople + "Total,6,7\n", kPeople + "Fay,3,30.1\n", kNumbers + "3,30.1\n",
      kNumbers + "15,40\n", "x,kind\n1,Poor\n3,Average\n5,Good\n1,Poor\n5,Good\n3,Average\n"s,
      "x,kind\n1,Poor\n5,Good\n1,Poor\n5,Good\n3,Average\n3,Average\n"s,
      "x,y,kind\n-1,-1,Low\n-1,1,Low\n1,-1,High\n1,1,High\n0,0,Low\n0,0,Average\n"s,
      "x,y\n-1,-1\n-1,1\n1,-1\n1,1\n0,0\n0,0\n"s, "x,y\n1,2\n1,2\n2,4\n4,8\n8,16\n16,32\n"s);
  INFO(text);
  CHECK(table_of(text).rows() == 6);
  CHECK(table_of(kPeople + "Max,9,9\nTotal,24,159.5\n").rows() == 6);
}

TEST_CASE("Every question is kept, and empty rows between them are counted", "[problems]") {
  const auto questions = [](std::string_view text) {
    return TableFile(Sandbox().write("t.csv", text), {}, detail::TableUse::questions);
  };
  CHECK(questions(kPeople + "Total,15,150.5\n").rows() == 6);
  for (const char* text :
       {"x\n\"\"\n1\n2\n", "x\r\n1\r\n\"\"\r\n2\r\n", "\"x\"\n1\n2\n\"\"", "\"\"\n1\n2\n"}) {
    INFO(text);
    CHECK(questions(text).rows() == 3);
  }
  CHECK_THAT(questions("x,y\n1,2\n,\n3,4\n,\n\n5,6\n,\n").notes().at(0),
             mentions("t.csv:4: passed over 2 empty rows"));
  CHECK_THAT(questions("x\n1\n\n2\n").notes().at(0), mentions("passed over 1 empty row"));
  CHECK(questions("x,y\n1,2\n\n3,4\n,\n").notes().empty());
}

TEST_CASE("A column without a name is kept", "[problems]") {
  CHECK(table_of(",x\n0,5\n1,6\n").names() == Names{"", "x"});
  CHECK(table_of(",0,1\n0,5,6\n").names() == Names{"", "0", "1"});
  CHECK(table_of("x,y,\n1,2,\n3,4,check\n").names() == Names{"x", "y", ""});
  const TableFile from_r = table_of("\"x\"\t\"y\"\n\"1\"\t5\t6\n\"2\"\t7\t8\n");
  CHECK(from_r.names() == Names{"", "x", "y"});
  CHECK(values_of(from_r, {"x"}) == Values{5, 7});
}

TEST_CASE("A table may have one column", "[problems]") {
  CHECK(x_of("x\n4") == Values{4});
  CHECK(x_of("x\n1,5\n2,5\n") == Values{1.5, 2.5});
  CHECK(x_of("Sizes, in cm\nx\n1,5\n\n2\n") == Values{1.5, 2});
  CHECK(x_of("Sizes;\nx;\n1,5;\n2;\n") == Values{1.5, 2});
  CHECK(table_of("# pets\nkind\ndog\ncat\n").labels(0, false).indices == Indices{1, 0});
  CHECK_REFUSED("t.csv:3: column 1 ('x'): the cell is empty", x_of("x\n1\n\"\"\n2\n"));
}

TEST_CASE("A column is found by its exact name first", "[problems]") {
  const TableFile table = table_of("Ab,aB,Petal Width,GRÖSSE,twin,twin\n1,2,3,4,5,6\n");
  CHECK(table.column("aB") == 1);
  CHECK(table.column(" petalwidth") == 2);
  CHECK(table.column("größe") == 3);
  CHECK(table.column("ｐｅｔａｌ width") == 2);
  CHECK_REFUSED("'ab' could be column 1 ('Ab') or column 2 ('aB')", table.column("ab"));
  CHECK_REFUSED("'twin' could be column 5", table.column("twin"));
  CHECK_REFUSED("did you mean Petal Width?", table.column("Petal Widht"));
  CHECK_REFUSED("t.csv:1: there is no column 'species'; choose 'Ab', ", table.column("species"));
  CHECK_REFUSED("the only one is 'x|y'", x_of("x|y\n1|2\n"));
}

TEST_CASE("Columns that are not asked for may hold anything", "[problems]") {
  CHECK(x_of("note,x,note\n\"a\nb, \"\"c\"\"\",1.234,\"1,5\"\nNA,2,2.5\n#3;4,3,\n") ==
        Values{1.234, 2, 3});
  CHECK(x_of("x,tags\n1,a;b;c\n2,d;e;f\n") == Values{1, 2});
}

TEST_CASE("Other numbers tell decimals from thousands", "[problems]") {
  CHECK(x_of("x,y\n1.234,1\n") == Values{1.234});
  CHECK(x_of("x;y\n1,234;1\n0,125;1\n") == Values{1.234, 0.125});
  CHECK(x_of("x;y\n1,234;0,5\n") == Values{1.234});
  CHECK(x_of("x;y\n1.234;0.5\n") == Values{1.234});
  CHECK(x_of("x;y\n1.234;0,5\n") == Values{1234});
  CHECK(x_of("x,y\n\"1,234\",0.5\n") == Values{1234});
  CHECK(x_of("x,y\n\"1,234\",1\n\"1,234,567\",1\n") == Values{1234, 1234567});
  CHECK(x_of("x;y\n-1.234,5;1\n1\u202F234,5;1\n1'234;1\n") == Values{-1234.5, 1234.5, 1234});
  for (const char* text :
       {"x,y\n\"1,234\",1\n", "x;y\n1,234;1\n", "x;y\n1.234;1\n", "x\ty\n1,234\t1\n",
        "x,y\n1.234,\"1,5\"\n", "x\ty\tz\n1,234\t0.5\t0,5\n", "x;y\n1.234;1,5\n2;text\n"}) {
    INFO(text);
    CHECK_REFUSED("t.csv:2: column 1 ('x'): in '1", x_of(text));
    CHECK_REFUSED("could mark decimals or thousands; write it as 1", x_of(text));
  }
}

TEST_CASE("A cell that is no double is refused with its line and column", "[problems]") {
  CHECK(x_of("x\n1e-400\n1.7e308\n.5\n007\n") == Values{0, 1.7e308, 0.5, 7});
  const Faults faults{{"", "the cell is empty"},
                      {"NA", "'NA' marks a missing value"},
                      {"NaN", "'NaN' marks a missing value"},
                      {"?", "'?' marks a missing value"},
                      {"-inf", "'-inf' is not a finite number"},
                      {"1e309", "'1e309' is out of the range of a double"},
                      {"2,5", "'2,5' does not fit the decimal point"}};
  const std::string head = "note;x\r\n\"two\nlines\";0.5\r\n\r\na;";
  for (const auto& fault : faults)
    CHECK_REFUSED("t.csv:5: column 2 ('x'): " + fault.second, x_of(head + fault.first));
  for (const char* cell : {"abc", "5%", "0x10", "1.2.3", "1,23,456", "1 2", "--1", "1e", ".", "-"})
    CHECK_REFUSED(fmt::format("'{}' is not a number", cell), x_of(head + cell));
}

TEST_CASE("A missing value is read as a gap, and an infinite one is not", "[problems]") {
  const auto gap_of = [](std::string_view cell) {
    return table_of(fmt::format("x,y\n{},1\n", cell)).numbers_or_gaps(std::array{0UL}).front();
  };
  for (const char* cell :
       {"", "\"\"", "NA", "nan", "-nan", "-nan(ind)", "-1.#IND00", "#DIV/0!", "None", "missing"}) {
    INFO(cell);
    CHECK(std::isnan(gap_of(cell)));
  }
  for (const char* cell : {"inf", "+Inf", "-Infinity", "\u2212\u221E", ".inf", "1e999"}) {
    INFO(cell);
    CHECK(std::isinf(gap_of(cell)));
  }
  CHECK(gap_of("1700000000.25") == 1700000000.25);
  CHECK_REFUSED("t.csv:2: column 1 ('x'): 'info' is not a number", gap_of("info"));
}

TEST_CASE("Labels have an order of their own", "[problems]") {
  const detail::Labels labels = labels_of({"b", "10", "B", "2", "-1", "b"});
  CHECK(labels.names == Names{"-1", "2", "10", "B", "b"});
  CHECK(labels.indices == Indices{4, 2, 3, 1, 0, 4});
  CHECK(labels_of({"-1", "2", "B", "b", "10"}).names == labels.names);
}

TEST_CASE("A numeric label has one spelling, and a code keeps its own", "[problems]") {
  CHECK(labels_of({"1", "1.0", "+1", "1.000000e+00", "\"1\""}).names == Names{"1"});
  CHECK(labels_of({"1,0", "\u22122,50", "-0", "5,0e-2"}).names == Names{"-2.5", "0", "0.05", "1"});
  CHECK(labels_of({"007", "7", "1E3", "1000", "None"}).names ==
        Names{"7", "1000", "007", "1E3", "None"});
  CHECK(labels_of({"9007199254740993", "9007199254740992"}).indices == Indices{1, 0});
  CHECK(table_of("x,y\n0.5,\"1,2\"\n").labels(1, false).names == Names{"1,2"});
}

TEST_CASE("An accent is the same in either encoding", "[problems]") {
  CHECK(labels_of({"cafe\u0301", "caf\u00E9", "cafe"}).names == Names{"cafe", "caf\u00E9"});
  CHECK(table_of("a,Ho\u0308he\n1,2\n").column("h\u00F6he") == 1);
}

TEST_CASE("A missing or doubtful label is refused with its line and column", "[problems]") {
  CHECK_REFUSED("t.csv:3: column 2 ('y'): 'DOG' and 'dog' may be", labels_of({"dog", "DOG"}));
  CHECK_REFUSED("t.csv:3: column 2 ('y'): '1.10' and '1.1' may be", labels_of({"1.1", "1.10"}));
  CHECK_REFUSED("t.csv:3: column 2 ('y'): the label is missing", labels_of({"a", ""}));
  CHECK_REFUSED("t.csv:2: column 2 ('y'): 'NA' marks a missing label", labels_of({"NA", "a"}));
}

TEST_CASE("A malformed table is refused with its line", "[problems]") {
  const Faults faults{
      {"", "t.csv: the table is empty"},
      {"\n,,\n", "t.csv: the table is empty"},
      {"x,y\n", "t.csv:1: there are no rows"},
      {"1,2,3\n4,5\n6,7,8\n", "t.csv:2: this row has 2 cells, but the first row on line 1 has 3"},
      {"a b c\n1 2 3\nNew York 2 3\n4 5 6\n", "t.csv:3: this row has 4 cells"},
      {"x,y,z\n1,2,3\n4,5\n", "t.csv:3: this row has 2 cells, but the header on line 1 has 3"},
      {"x,y\n1\n", "column 2 ('y') is missing"},
      {"x;y\n1,5;2,5\n1,5;2,5;3\n", "t.csv:3: this row has 3 cells"},
      {"x,y\n1,5,2\n2,5,3\n", "t.csv:2: this row has 3 cells"},
      {"x,y,note\n1,2,\n1,5,2,\n", "t.csv:3: this row has 4 cells"},
      {"x,y\n1,2\n3,\"a\n4,b\n", "t.csv:3: column 2: the quote that opens"},
      {"x,y\n1,\"a\n2,\"b\"\n", "t.csv:2: column 2: the quote that opens"},
      {"a,b;c\nd,e;f\n", "t.csv:1: either ',' or ';' could separate"},
      {"x,y\n1,é\n2,\xE9\n", "t.csv:3: this is neither UTF-8 nor Windows-1252"},
      {"вес,цена\n1,2\n3\xA0,4\n", "t.csv:3: this is neither UTF-8 nor Windows-1252"},
      {"x,y\n1,\0\n"s, "t.csv:2: this is not text"},
      {"PK\x03\x04\x14\0"s, "t.csv: this is a workbook"},
      {"\x1F\x8B\x08\0"s, "t.csv: this is compressed with gzip"}};
  for (const auto& fault : faults) {
    INFO(fault.first);
    CHECK_REFUSED(fault.second, table_of(fault.first));
  }
}

TEST_CASE("A table may be long or wide, up to the limits", "[problems]") {
  std::vector<int> counts(detail::kMaxTableColumns);
  std::iota(counts.begin(), counts.end(), 0);
  CHECK(x_of(fmt::format("x\n{}\n", fmt::join(counts, "\n"))) ==
        Values(counts.begin(), counts.end()));
  const std::string wide =
      fmt::format("x{}\n{}\n", fmt::join(counts, ",x"), fmt::join(counts, ","));
  const TableFile table = table_of(wide);
  CHECK(values_of(table, {"X99999", "x7"}) == Values{99999, 7});
  CHECK_REFUSED("'x7' or one of 99992 more", table.column("species"));
  CHECK_REFUSED("t.csv:1: a table may have at most 100000 columns", table_of("y," + wide));

  const Sandbox sandbox;
  const auto sparse = sandbox.write("huge.csv", "x\n1\n");
  std::filesystem::resize_file(sparse, 4'000'000'001);
  CHECK_REFUSED("larger than the limit of 4 GB", TableFile(sparse));
}

}  // namespace
}  // namespace brood::test
