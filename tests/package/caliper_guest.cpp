// Caliper's and Adiak's C++ interfaces, as C++11. The argument names what to do.
#include <caliper/cali-manager.h>
#include <caliper/cali.h>
#include <caliper/cali_datatracker.h>

#include <adiak.hpp>
#include <iostream>
#include <map>
#include <thread>

namespace {

void leave_early() {
  CALI_CXX_MARK_FUNCTION;
  CALI_CXX_MARK_LOOP_BEGIN(search, std::string("a search that never says it ends").c_str());
  CALI_CXX_MARK_LOOP_ITERATION(search, 0);
}

void regions() {
  CALI_CXX_MARK_FUNCTION;
  CALI_CXX_MARK_LOOP_BEGIN(steps, "steps");
  for (int step = 0; step < 4; ++step) {
    CALI_CXX_MARK_LOOP_ITERATION(steps, step);
    CALI_CXX_MARK_SCOPE("outer");
    CALI_CXX_MARK_SCOPE("inner");
  }
  CALI_CXX_MARK_LOOP_END(steps);
  leave_early();

  cali::Loop sweeps("sweeps");
  for (int sweep = 0; sweep < 2; ++sweep) const cali::Loop::Iteration one = sweeps.iteration(sweep);
  sweeps.end();
  sweeps.end();
}

void annotations() {
  const cali::Annotation::Guard phase(cali::Annotation("phase").begin("setup"));
  cali::Annotation stage("stage", CALI_ATTR_NESTED);
  stage.begin("read").begin(std::string("mesh")).set("fields");
  stage.end();
  std::thread([&] { const cali::Annotation::Guard other(stage.begin("prefetch")); }).join();
  stage.end();
  cali::Annotation("cells", CALI_ATTR_GLOBAL).set(5000000000L);
  cali::Annotation("dt", CALI_ATTR_GLOBAL).set(0.1);
  cali::Annotation("restart", CALI_ATTR_GLOBAL).begin().end();

  static const cali::Annotation::Guard until_exit(
      cali::Annotation("cycle", CALI_ATTR_GLOBAL).set(1));
}

void manager() {
  cali::ConfigManager first("bogus");
  std::cout << first.error() << first.add("") << first.error() << first.error_msg() << '\n';

  std::cout << first.check("sonde-profile,output=checked") << '|'
            << first.check("runtime-report(regoin.count)") << '|' << first.check("mine=1") << '|'
            << first.check("mine=1", true) << '\n';

  cali::ConfigManager second;
  second.set_default_parameter("output", "for_all");
  second.set_default_parameter_for_config("sonde-profile", "output", "for_one");
  cali::ConfigManager::argmap_t extra;
  second.add(R"(size=3,sonde-profile(metadata(a=b)),deck="x,y",exclude_regions="\"c d\",e")",
             extra);
  for (const auto& entry : extra) std::cout << entry.first << ':' << entry.second << ' ';
  std::cout << second.error_msg() << '\n';

  cali::ConfigManager copy = second;
  copy.start();
  for (const char* name : {"kept", "c d", "e"}) CALI_CXX_MARK_SCOPE(name);
  second.flush();
}

void documentation() {
  const cali::ConfigManager manager;
  for (const std::string& recipe : manager.available_config_specs())
    std::cout << recipe << ": " << manager.get_description_for_spec(recipe.c_str()) << '\n';
  std::cout << '\n' << cali::ConfigManager::get_config_docstrings().at(0) << '\n';
}

void values() {
  adiak::init(nullptr);
  adiak::collect_all();
  adiak::walltime();
  adiak::cputime();
  adiak::systime();
  adiak::value("int", 3, adiak_performance);
  adiak::value("size", std::size_t{1} << 63U);
  adiak::value("double", 0.1);
  adiak::value("float", 0.1F);
  adiak::value("literal", "text");
  adiak::value(std::string("path"), adiak::path("/a/b"));
  adiak::value("date", adiak::date(86400));
  adiak::value("range", 1.5, 2.0);
  adiak::value("array", std::array<int, 2>{{8, 16}});
  adiak::value("set", std::set<std::string>{"b", "a"});
  adiak::value("nested", std::vector<std::tuple<int, adiak::version>>{
                             std::make_tuple(1, adiak::version("2.0")),
                             std::make_tuple(2, adiak::version("3.1"))});
  adiak::fini();
}

/// Twice, and before anything is measured. The manager takes the variable LATER.
void unsupported() {
  cali::ConfigManager manager;
  const int number = 0;
  for (int round = 0; round < 2; ++round) {
    cali_begin_string_byname("color", "red");
    cali_end_byname("color");
    cali_end(cali_region_attr_id);
    cali_set_int(12345, 1);
    cali_config_preset("CALI_TIMER_UNIT", "usec");
    cali_flush(0);
    CALI_DATATRACKER_TRACK(&number, sizeof number);
    CALI_DATATRACKER_UNTRACK(&number);
    manager.add_option_spec("{}");
    manager.add_config_spec("{}");
    manager.set_default_parameter("no.such.option", "true");
    std::cout << adiak_namevalue("odd", adiak_general, nullptr, "%q", 1)
              << adiak_namevalue("open", adiak_general, nullptr, "{%d", &number, 1)
              << adiak_namevalue("negative", adiak_general, nullptr, "{%d}", &number, -1)
              << adiak_namevalue("null", adiak_general, nullptr, "{%d}", nullptr, 1)
              << adiak_mpi_version() << manager.error() << '\n';
  }
  manager.add(std::getenv("LATER"));
  manager.start();
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)()> scenarios = {
      {"regions", regions}, {"annotations", annotations},     {"manager", manager},
      {"values", values},   {"documentation", documentation}, {"unsupported", unsupported}};
  scenarios.at(argv[1])();
}
