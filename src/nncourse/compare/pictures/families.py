"""The families that learn from pixels, with what each costs and its piece of model.py."""

import math
from typing import Any

from nncourse.compare.copying import copied
from nncourse.compare.families import Forest, Linear, constructor
from nncourse.compare.subject import Family, Prepared, Settings, Shape

LENGTH = 45  # of the convolutional network's training, at full effort
STEP_SECONDS = 0.007


class PixelLinear(Linear):
    def candidates(self) -> list[Any]:
        """Stronger penalties than a table's, since neighbouring pixels say the same thing."""
        models = super().candidates()
        return [model.set_params(C=model.C / 30, tol=1e-3) for model in models]


class PixelForest(Forest):
    """Each split looks at the square root of the number of pixels, as is usual for so many."""

    least_effort = 1  # that is as light as a forest is made

    def candidates(self) -> list[Any]:
        return [model.set_params(max_features="sqrt") for model in super().candidates()]

    def seconds(self, shape: Shape) -> float:
        return super().seconds(shape._replace(width=round(3 * math.sqrt(shape.width))))


class Convolutional(Family):
    """Its time goes on one long training, which gains more than a search among short ones."""

    def candidates(self) -> list[Any]:
        from nncourse.compare.pictures.cnn import ConvNet

        return [ConvNet(LENGTH * self.effort, self.seed)]

    def tune(self, candidates: list[Any], fold: Prepared) -> tuple[int, Any]:
        return 0, candidates[0].fit(fold.final, fold.y)

    def seconds(self, shape: Shape) -> float:
        return STEP_SECONDS * LENGTH * self.effort * math.sqrt(shape.rows)

    def script(self, settings: Settings) -> str:
        one_thread = "torch.set_num_threads(1)  # with more, sums are rounded in another order"
        pieces = [copied("pictures/cnn.py", "ConvNet"), constructor("ConvNet", settings, {})]
        return "\n\n\n".join([one_thread, *pieces])
