"""Failures that users can mend. Each message is one line that names the cause."""


class HayakoeError(Exception):
    """Base of every failure that is shown to users without a traceback."""

    code = "error"


class TextError(HayakoeError):
    """The text or its markup cannot be spoken as written."""

    code = "bad-text"


class SettingsError(HayakoeError):
    """An option is unknown or out of range."""

    code = "bad-settings"


class DictionaryError(HayakoeError):
    """A dictionary word or file cannot be used."""

    code = "bad-dictionary"


class UnknownVoiceError(HayakoeError):
    """No voice, style or speaker has that name."""

    code = "unknown-voice"


class ModelError(HayakoeError):
    """A model file is damaged or of a kind that cannot be played."""

    code = "bad-model"


class DownloadError(HayakoeError):
    """A model could not be fetched; a later try may work."""

    code = "download-failed"


class DeviceError(HayakoeError):
    """This host lacks the device or the memory for the job."""

    code = "device"
