"""An age that was told once, as it is on a later day."""

from datetime import date

from learner.store.records import OLDEST, Profile


def grown(profile: Profile, today: date) -> Profile:
    """The birthday is unknown, so a year is added at each anniversary of the telling."""
    if profile.age is None or (since := profile.age_since) is None:
        return profile
    years = today.year - since.year - ((today.month, today.day) < (since.month, since.day))
    if years <= 0:
        return profile
    day = 28 if (since.month, since.day) == (2, 29) else since.day
    anniversary = since.replace(year=since.year + years, day=day)
    return profile.model_copy(update={"age": min(OLDEST, profile.age + years), "age_since": anniversary})
