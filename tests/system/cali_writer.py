"""Writes small .cali files in the ways of Caliper's versions and recipes."""

TYPES = {"int": 1, "uint": 2, "string": 3, "double": 5}
AS_VALUE, PROCESS, THREAD, NO_EVENTS, HIDDEN = 1, 12, 20, 64, 128
NESTED, GLOBAL, SUMMABLE = 256, 512, 2048


class Cali:
    def __init__(self):
        self.lines = []
        self.attributes = {}
        self.values = {}

    def node(self, attribute, data, parent=None):
        key = attribute, str(data), parent
        if key not in self.values:
            self.values[key] = 12 + len(self.values)
            text = key[1].replace("\\", "\\\\").replace(",", "\\,").replace("=", "\\=")
            above = "" if parent is None else f",parent={parent}"
            self.lines.append(
                f"__rec=node,id={self.values[key]},attr={attribute},data={text}{above}"
            )
        return self.values[key]

    def attribute(self, name, kind="string", flags=NO_EVENTS, alias=None, unit=None):
        """The first definition of a name counts."""
        if name not in self.attributes:
            above = TYPES[kind]
            for key, value in (("attribute.unit", unit), ("attribute.alias", alias)):
                if value:
                    above = self.node(self.attribute(key), value, above)
            self.attributes[name] = self.node(8, name, self.node(10, flags, above))
        return self.attributes[name]

    def metric(self, name, alias=None, unit=None, flags=AS_VALUE | NO_EVENTS):
        self.attribute(name, "double", flags, alias, unit)
        return name

    def chain(self, path, name="region", flags=THREAD | NESTED):
        """A step such as `loop:steps` has an attribute of its own."""
        above = None
        for step in filter(None, path.split("/")):
            its_name, _, value = step.rpartition(":")
            above = self.node(self.attribute(its_name or name, flags=flags), value, above)
        return above

    def record(self, path, values, labels=None, chains=()):
        references = [self.chain(path), *chains]
        references += [self.node(self.attribute(k), v) for k, v in (labels or {}).items()]
        references = "=".join(str(one) for one in references if one)
        attributes = "=".join(str(self.attribute(name, "double", AS_VALUE)) for name in values)
        self.lines.append(
            "__rec=ctx"
            + (f",ref={references}" if references else "")
            + (f",attr={attributes},data={'='.join(map(str, values.values()))}" if values else "")
        )
        return self

    def text(self, metadata=None):
        above = None
        for key, value in {"cali.caliper.version": "2.10.0", **(metadata or {})}.items():
            above = self.node(self.attribute(key, flags=PROCESS | GLOBAL), value, above)
        return "\n".join([*self.lines, f"__rec=globals,ref={above}", ""])
