"""The stacks in a sonde-profile, and the marked lines of a source file."""

import re


def marked_lines(source):
    """The number of each line that ends in a comment such as 'line: name'."""
    return {
        found[1]: number
        for number, text in enumerate(source.splitlines(), 1)
        if (found := re.search(r"line: (\w+)$", text))
    }


class Stacks:
    """All samples of a profile. A path is the names on a stack, outermost first, joined by ';'."""

    def __init__(self, profile):
        self.frames = profile.file.get("frames", [])
        self.all = [
            ([self.frames[index] for index in reversed(one["frames"])], one["ns"] / 1e9, row)
            for row in profile.file["rows"]
            for one in row.get("samples", [])
        ]

    def seconds(self, path="", row=None, **innermost):
        """Of the stacks whose path matches, and whose innermost frame has the given values."""
        return sum(
            seconds
            for frames, seconds, its_row in self.all
            if re.search(path, ";".join(frame["function"] for frame in frames))
            and innermost.items() <= frames[-1].items()
            and row in (None, its_row["name"])
        )

    def __str__(self):
        return "\n".join(
            f"{seconds:.3f} "
            + ";".join(f"{frame['function']}:{frame.get('line', '')}" for frame in frames)
            for frames, seconds, _ in sorted(self.all, key=lambda one: -one[1])[:30]
        )
