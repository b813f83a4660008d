from averages import mean, median

assert median([3, 1, 2]) == 2
assert median([4, 1, 3, 2]) == 2.5
assert median([7, 9]) == 8
assert mean([1, 2, 6]) == 3
