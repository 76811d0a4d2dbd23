"""Trains a random forest on made-up traffic, and writes it with its answers for new rows."""
import csv

import joblib
import numpy as np
from sklearn.ensemble import RandomForestClassifier

# Each class's usual packet length and UDP port.
CLASSES = {"voice": (200, 5060), "web": (700, 443), "bulk": (1300, 873)}
TRAINING_ROWS, TEST_ROWS = 3000, 200

random = np.random.default_rng(1)
labels = random.choice(list(CLASSES), TRAINING_ROWS + TEST_ROWS)
usual = np.array([CLASSES[label] for label in labels])
lengths = random.normal(usual[:, 0], 200).clip(60, 1500).astype(int)
other_ports = random.integers(1024, 65536, len(labels))
ports = np.where(random.random(len(labels)) < 0.5, usual[:, 1], other_ports)
rows = np.column_stack([lengths, ports])

forest = RandomForestClassifier(n_estimators=6, max_depth=4, random_state=1)
forest.fit(rows[:TRAINING_ROWS], labels[:TRAINING_ROWS])
joblib.dump(forest, "forest.joblib")

unseen = rows[TRAINING_ROWS:]
with open("rows.csv", "w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(["length", "port", "class"])
    writer.writerows([*row, answer] for row, answer in zip(unseen, forest.predict(unseen)))
