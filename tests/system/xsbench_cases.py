"""What the CPU and the GPU tests of XSBench share."""

from harness import strict_json

# From XSBench 20.
FULL_SIZE = {
    "-m event -s small": 945990,
    "-m event -s large": 952131,
    "-m history -s small": 941535,
    "-m history -s large": 954318,
}
SHORT = {
    "-m event -s small -l 100000": 299541,
    "-m event -s small -l 1": 2,
    "-m event -s small -g 1000 -l 1000000": 29640,
    "-m event -s small -g 2 -l 1000": 3095,
    "-m event -s large -g 500 -l 200000": 607082,
    "-m history -s small -g 1000 -p 10000": 30585,
    "-m history -s large -g 500 -p 2000 -l 10": 60429,
}
GRIDS = ("unionized", "nuclide", "hash")

PHASES = {
    0: ["lookup_kernel"],
    2: ["sampling_kernel", "lookup_kernel"],
    3: ["sampling_kernel", "lookup_kernel"],
    4: ["sampling_kernel", "count", "sort", "lookup_kernel"],
    5: ["sampling_kernel", "count", "partition", "lookup_kernel"],
    6: ["sampling_kernel", "count", "sort", "lookup_kernel"],
    7: ["sampling_kernel", "sort", "lookup_kernel"],
}


def variant_path(k):
    return "main/simulation/run_event_based_simulation_" + (
        f"optimization_{k}" if k else "baseline"
    )


def result_of(case, arguments, **options):
    return strict_json(case.run_program(f"XSBench {arguments} --json -", **options).stdout)


def check_checksum(case, arguments, checksum):
    verification = result_of(case, arguments)["verification"]
    case.assertEqual(verification, {"status": "passed", "value": checksum}, arguments)
