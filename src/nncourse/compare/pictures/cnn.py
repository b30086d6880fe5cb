"""A small convolutional network, trained from nothing. model.py carries a copy of this class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from torch import nn


@dataclass(eq=False, repr=False)
class ConvNet(ClassifierMixin, BaseEstimator):
    """Each example in X is a 32 by 32 colour picture, as bytes."""

    length: float = 45  # steps of training, over the square root of the number of pictures
    random_state: int = 0

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        torch.manual_seed(self.random_state)
        self.classes_, labels = np.unique(y, return_inverse=True)
        pictures, targets = self.as_pictures(X), torch.tensor(labels)
        steps = max(10, round(self.length * len(X) ** 0.5))
        self.net_ = self.build(len(self.classes_))
        optimizer = torch.optim.AdamW(self.net_.parameters(), weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=steps)
        loss_fn = nn.CrossEntropyLoss(label_smoothing=0.05)
        for _ in range(steps):
            batch = torch.randint(len(pictures), (32,))
            optimizer.zero_grad()
            loss_fn(self.net_(self.shift(pictures[batch])), targets[batch]).backward()
            optimizer.step()
            schedule.step()
        self.net_.eval().requires_grad_(False)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        logits = torch.cat([self.net_(batch) for batch in self.as_pictures(X).split(256)])
        return logits.double().softmax(dim=1).numpy()

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    @staticmethod
    def build(n_classes: int) -> nn.Module:
        layers = []
        for before, after in [(3, 16), (16, 32), (32, 64), (64, 64)]:
            layers += [nn.Conv2d(before, after, 3, padding=1, bias=False), nn.MaxPool2d(2)]
            layers += [nn.BatchNorm2d(after), nn.ReLU()]
        head = [nn.Flatten(), nn.Dropout(0.3), nn.Linear(64 * 2 * 2, n_classes)]
        return nn.Sequential(*layers, *head).to(memory_format=torch.channels_last)

    @staticmethod
    def as_pictures(X: np.ndarray) -> torch.Tensor:
        return torch.tensor(X).permute(0, 3, 1, 2) / 127.5 - 1

    @staticmethod
    def shift(pictures: torch.Tensor) -> torch.Tensor:
        """Move by up to three pixels. Never mirror: left and right may be the classes."""
        padded = nn.functional.pad(pictures, (3, 3, 3, 3), mode="replicate")
        corners = torch.randint(7, (len(pictures), 2)).tolist()
        moved = [p[:, y : y + 32, x : x + 32] for p, (y, x) in zip(padded, corners)]
        return torch.stack(moved).contiguous(memory_format=torch.channels_last)
