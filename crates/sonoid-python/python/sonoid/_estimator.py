"""What scikit-learn asks of an estimator. It is not inherited, so that NumPy is all one needs."""

import inspect
import sys
from typing import Any, Self

from .errors import InputError


class DensityEstimator:
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments of the constructor."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Changes arguments of the constructor."""
        if unknown := params.keys() - self.get_params().keys():
            raise InputError(f"{min(unknown)} is not a parameter of {type(self).__name__}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name].default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type="density_estimator", target_tags=TargetTags(required=False))

    def _not_fitted(self) -> Exception:
        # Whoever catches scikit-learn's exception has imported it. Both are a `ValueError`.
        exceptions = sys.modules.get("sklearn.exceptions")
        kind = exceptions.NotFittedError if exceptions else InputError
        return kind(f"this {type(self).__name__} is not fitted yet; call fit first")
