"""Runs the programs that are written for Caliper, and reads .cali files as their users do."""

from harness import module
from installed import InstalledCase


class CaliperCase(InstalledCase):
    def measure(self, command, config, **keywords):
        return self.run_program(command, CALI_CONFIG=config, **keywords)

    def records(self, name):
        """The records and the globals, as caliper-reader finds them."""
        return module(self, "caliperreader").read_caliper_contents(str(self.dir / name))

    def by_path(self, name):
        """The numbers of a profile's records, under their titles."""
        reader = module(self, "caliperreader").CaliperReader()
        rows = {}
        for record in self.read_with(reader, name):
            if "path" in record and record.get("spot.channel") != "timeseries":
                rows["/".join(record["path"])] = {
                    reader.attribute(key).get("attribute.alias") or key: float(value)
                    for key, value in record.items()
                    if key != "path" and reader.attribute(key).is_value()
                }
        return rows

    def read_with(self, reader, name):
        reader.read(str(self.dir / name))
        return reader.records
