// simdjson itself. setup.py finds its source in the build requirement pysimdjson.
#include <simdjson.cpp>
