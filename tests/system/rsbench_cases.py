"""The checksums of RSBench 13."""

FULL_SIZE = {
    "-s small -m event": 880018,
    "-s small -m history": 879693,
    "-s large -m event": 358389,
    "-s large -m history": 351485,
}
SHORT = {
    "-s small -m event -l 100000": 351806,
    "-s small -m event -l 100000 -d": 183638,
    "-s small -p 3000": 358493,
    "-s small -p 3000 -d": 186755,
    "-s large -m event -l 100000": 356536,
    "-s large -m event -l 100000 -d": 186215,
    "-s large -p 3000": 363194,
    "-s large -p 3000 -d": 190012,
}


def check_checksums(case, checksums, backend, variants):
    """Of the `variants`, history mode has 0, and on a GPU 7."""
    in_history = [k for k in variants if k == 0 or (k, backend) == (7, "cuda")] or [0]
    for arguments, checksum in checksums.items():
        for k in variants if "event" in arguments else in_history:
            command = f"rsbench --backend {backend} {arguments} -k {k}"
            verification = case.result(command)["verification"]
            case.assertEqual(verification, {"status": "passed", "value": checksum}, command)
