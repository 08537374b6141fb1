#!/usr/bin/env bash
# Stands in for heat and transfer on a node with $GPUS GPUs, with the figures of an H200.
# On GPU 1, or between hosts of which one is in $BAD, times are $SLOWER percent of the usual, from
# that device's run number $FROM on. There FAULT=wrong or FAULT=crash ends such a run.
line=" $* "
device=$([[ $line =~ --device\ ([0-9]+) ]] && echo "${BASH_REMATCH[1]}" || echo cpu)
if [[ $line == *" --list "* ]]; then
  echo "  openmp  Some Processor"
  echo "  cuda    $([ "${device/cpu/0}" -lt "${GPUS:-2}" ] && echo NVIDIA H200 || echo "not available: there is no GPU $device")"
  exit
fi
if [[ $line == *" -m memory "* ]]; then # on GPU 1, it gets the share $FREE, and finds what $PATTERN says
  [ "$device" = 1 ] || FREE=0.9 PATTERN=passed
  echo '{"seconds": 1, "rate": 1, "rate_unit": "bytes/s", "runs": 1, "parameters": {},'
  echo "\"verification\": {\"status\": \"${PATTERN:-passed}\"},"
  echo "\"figures\": {\"memory.share\": ${FREE:-0.9}, \"memory.bytes\": 135e9}}"
  exit
fi
echo "$line" >>"runs-$device"

percent=100 verdict=passed
if [[ $device == 1 || ,${HOSTS-}, =~ ,(${BAD:-none}):1, ]] && [ "$(wc -l <"runs-$device")" -ge "${FROM:-1}" ]; then
  percent=${SLOWER:-100}
  [ "${FAULT-}" != wrong ] || verdict=failed
  [ "${FAULT-}" != crash ] || { echo "It fell off the bus." >&2 && exit 1; }
fi
case $line in
*" on-device "*) rate=2131000 ;;
*" -n "*) rate=55000 ;;
*) rate=226000 ;;
esac

# A warm-up and a timed run, in which one kernel takes all but a thousandth of a second.
if [[ $line =~ output=\"([^\"]*)\" ]]; then
  cat >"${BASH_REMATCH[1]}" <<END
{"metadata": {}, "rows": [{}, {"name": "main", "parent": 0}, {"name": "time_loop", "parent": 1},
 {"name": "launch", "parent": 2,
  "gpu": [{"kernel": "update()", "kind": "kernel", "ns": $((2000000 * (percent - 1)))}]}]}
END
fi
cat <<END
A launcher's greeting
{"seconds": ${percent}e-3, "rate": $((rate * 100000000 / percent)), "rate_unit": "bytes/s", "runs": 1,
 "verification": {"status": "$verdict"}, "parameters": {"ranks": 2, "timed_steps": 20},
 "figures": {"latency_seconds": 1.5e-6, "ranks_on_node": ${TOGETHER:-1}}}
END
[ "$verdict" = passed ]
