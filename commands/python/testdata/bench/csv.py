import csv
import io
from collections import Counter

text = "id,city,amount\n" + "".join(f"{i},city{i % 7},{i % 100}\n" for i in range(10000))
totals = Counter()
for row in csv.DictReader(io.StringIO(text)):
    totals[row["city"]] += int(row["amount"])
print(totals.most_common(2))
