// Numbers that a program gives to its regions, and that it reads back, as C++11. The first argument
// names what to do, and the others are its own.
#include <adiak_tool.h>
#include <caliper/Caliper.h>
#include <caliper/RegionProfile.h>
#include <caliper/cali-manager.h>
#include <fcntl.h>
#include <unistd.h>

#include <adiak.hpp>
#include <cmath>
#include <thread>

namespace {

using Words = std::vector<std::string>;

/// As a suite of kernels does it: the sizes are set before each kernel's regions begin. The words
/// are an option spec and a configuration.
void kernels(const Words& words) {
  const int plain = CALI_ATTR_ASVALUE | CALI_ATTR_AGGREGATABLE | CALI_ATTR_SKIP_EVENTS;
  const cali_id_t bytes = cali_create_attribute("Bytes/Rep", CALI_TYPE_DOUBLE, plain);
  const cali_id_t reps = cali_create_attribute("Reps", CALI_TYPE_INT, plain);
  const cali_id_t block = cali_create_attribute("Block", CALI_TYPE_DOUBLE, plain);
  cali_set_int(reps, 1000);  // before there is a recipe, and in no region

  cali::ConfigManager manager;
  manager.add_option_spec(words.at(0).c_str());
  manager.set_default_parameter("sizes", "true");
  std::cout << manager.check(words.at(1).c_str()) << '|' << manager.add(words[1].c_str());
  int number = 0;
  for (const char* kernel : {"copy", "triad"}) {
    manager.start();
    cali_set_double(bytes, 0.5 + 16 * ++number);
    cali_set_int(reps, 30 / number);
    cali_set_double(block, std::nan(""));
    for (int pass = 0; pass < 3; ++pass) {
      CALI_CXX_MARK_SCOPE("suite");
      CALI_CXX_MARK_SCOPE(kernel);
    }
    manager.stop();
  }
  manager.flush();
}

void attributes(const Words& /*words*/) {
  cali::Caliper caliper;
  const cali::Attribute stage =
      caliper.create_attribute("stage", CALI_TYPE_STRING, CALI_ATTR_NESTED);
  caliper.begin(caliper.get_attribute("stage"), cali::Variant(CALI_TYPE_STRING, "solver", 5));
  for (const long cells : {5000000000L, -2L, 7L}) cali::Annotation("cells").begin(cells).end();
  { CALI_CXX_MARK_SCOPE("after"); }
  caliper.end(stage);
  std::cout << stage.name() << stage.is_nested()
            << static_cast<bool>(caliper.get_attribute("none"));
}

void counts(const Words& /*words*/) {
  SONDE_SCOPE("solve");
  SONDE_COUNT("cells", 1);
  SONDE_COUNT("cells", std::nan(""));
  SONDE_COUNT("time", 4);
  SONDE_VALUE("cells", 9);
  for (const double residual : {0.25, 1.5, -1.0}) {
    SONDE_SCOPE("sweep");
    SONDE_COUNT("cells", 10);
    SONDE_VALUE("residual", residual);
  }
  SONDE_SCOPE("parallel");
  std::vector<std::thread> workers(3);
  for (std::thread& worker : workers) {
    worker = std::thread([] {
      for (int cell = 0; cell < 1000; ++cell) SONDE_COUNT("cells", 1);
    });
  }
  for (std::thread& worker : workers) worker.join();
}

void many_names(const Words& /*words*/) {
  SONDE_SCOPE("solve");
  for (int number = 0; number < 2000; ++number) SONDE_VALUE(std::to_string(number).c_str(), 1);
}

/// The last iteration of each visit is the long one, and a longer pause lies between the visits.
void steps(const Words& /*words*/) {
  CALI_CXX_MARK_SCOPE("main");
  for (int visit = 0; visit < 2; ++visit) {
    if (visit > 0) ::usleep(60000);
    CALI_CXX_MARK_LOOP_BEGIN(steps, "steps");
    for (int step = 0; step < 3; ++step) {
      CALI_CXX_MARK_LOOP_ITERATION(steps, step);
      CALI_CXX_MARK_LOOP_BEGIN(inner, "inner");
      CALI_CXX_MARK_LOOP_ITERATION(inner, 0);
      ::usleep(step == 2 ? 20000 : 1000);
    }
  }
}

void move_bytes(const char* region, std::size_t count) {
  CALI_CXX_MARK_SCOPE(region);
  std::vector<char> bytes(count);
  const int file = ::open("/dev/zero", O_RDWR);
  if (::read(file, bytes.data(), count) < 0 || ::write(file, bytes.data(), count / 2) < 0)
    std::abort();
  ::close(file);
}

void files(const Words& /*words*/) {
  CALI_CXX_MARK_SCOPE("main");
  move_bytes("load", 4000);
  move_bytes("load", 2000);
  std::thread(move_bytes, "prefetch", 100).join();
  CALI_CXX_MARK_SCOPE("compute");
}

// NOLINTNEXTLINE(misc-no-recursion)
void print(adiak_value_t* value, adiak_datatype_t* type) {
  std::cout << type->dtype << ':';
  if (type->dtype == adiak_int) std::cout << value->v_int;
  if (type->dtype == adiak_ulong) std::cout << static_cast<unsigned long>(value->v_long);
  if (type->dtype == adiak_double) std::cout << value->v_double;
  if (type->dtype == adiak_timeval) std::cout << static_cast<timeval*>(value->v_ptr)->tv_usec;
  if (type->dtype >= adiak_version && type->dtype <= adiak_path)
    std::cout << static_cast<const char*>(value->v_ptr);
  for (int index = 0; index < adiak_num_subvals(type); ++index) {
    adiak_value_t item;
    adiak_datatype_t* item_type = nullptr;
    adiak_get_subval(type, value, index, &item_type, &item);
    print(&item, (std::cout << ' ', item_type));
  }
}

void adiak_tool(const Words& /*words*/) {
  const adiak::path deck = std::string("/a");
  const std::array<double, 2> limits{{0.5, 2}};
  adiak::value("int", 1);
  adiak::value("int", -3, adiak_performance, "sizes");
  adiak::value("huge", ~0UL);
  adiak::value("kind", static_cast<adiak::catstring>(deck));
  adiak::value("pairs", std::map<std::string, int>{{"a", 1}});
  adiak::value("wait", timeval{1, 250000});
  adiak_namevalue("range", adiak_general, nullptr, "<%f>", limits.data());
  const auto list = [](const char* name, int /*category*/, const char* subcategory,
                       adiak_value_t* value, adiak_datatype_t* type, void* /*context*/) {
    std::cout << name << '/' << subcategory << '=';
    print(value, type);
    std::cout << '\n';
  };
  adiak_list_namevals(1, adiak_general, list, nullptr);
  adiak_list_namevals(1, adiak_performance, list, nullptr);
  int category = 0;
  std::cout << adiak_get_nameval("int", nullptr, nullptr, &category, nullptr) << category;
  adiak::clean();
  std::cout << adiak_get_nameval("int", nullptr, nullptr, nullptr, nullptr) << '\n';
}

struct Settings {
  static constexpr unsigned long count = 2;  // which has no definition
};

void adiak_callback(const Words& /*words*/) {
  const auto tell = [](const char* name, int /*category*/, const char* /*subcategory*/,
                       adiak_value_t* /*value*/, adiak_datatype_t* type, void* context) {
    std::cout << static_cast<const char*>(context) << name;
    for (const int in_words : {1, 0}) {
      char* text = adiak_type_to_string(type, in_words);
      std::cout << '|' << text;
      std::free(text);
    }
    std::cout << '\n';
  };
  std::array<char, 2> mark{{'>', 0}};
  adiak::value("earlier", 1);
  adiak_register_cb(1, adiak_general, tell, 0, mark.data());
  adiak::value("pairs", std::map<std::string, double>{{"a", 1}});
  adiak::value("other", 1, adiak_performance);
  adiak::value("count", Settings::count);
  adiak::clean();
  adiak::value("later", 1);
}

void region_profile(const Words& /*words*/) {
  const auto nap = [](const char* region) {
    CALI_CXX_MARK_SCOPE(region);
    ::usleep(2000);
  };
  cali::RegionProfile profile;
  profile.start();
  nap("cleared");
  profile.clear();
  nap("inner");
  {
    CALI_CXX_MARK_SCOPE("outer");
    nap("inner");
  }
  profile.stop();
  nap("stopped");
  for (const auto& times : {profile.exclusive_region_times(), profile.inclusive_region_times()}) {
    std::cout.precision(17);
    for (const auto& region : std::get<0>(times))
      std::cout << region.first << '=' << region.second << ' ';
    std::cout << "regions=" << std::get<1>(times) << " whole=" << std::get<2>(times) << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Words&)> scenarios = {
      {"adiak_callback", adiak_callback},
      {"kernels", kernels},
      {"attributes", attributes},
      {"counts", counts},
      {"many_names", many_names},
      {"steps", steps},
      {"files", files},
      {"adiak_tool", adiak_tool},
      {"region_profile", region_profile}};
  scenarios.at(argv[1])({argv + 2, argv + argc});
}
