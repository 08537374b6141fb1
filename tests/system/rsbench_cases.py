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
    """`variants` are for event mode."""
    for arguments, checksum in checksums.items():
        for k in variants if "event" in arguments else (0,):
            command = f"rsbench --backend {backend} {arguments} -k {k}"
            verification = case.result(command)["verification"]
            case.assertEqual(verification, {"status": "passed", "value": checksum}, command)
