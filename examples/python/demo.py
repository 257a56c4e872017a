from array import array

import signals

samples = array("d", [1, 9, 2, 4, 1])
print(signals.peaks(samples))
signals.clip(samples, limit=7)
print(signals.summarise(samples))
try:
    signals.summarise([])
except signals.CrowError as error:
    print("error:", error)
