"""The base of the sandbox's errors, and why a shopper could not pay."""


class SandboxError(Exception):
    pass


class PaymentError(SandboxError):
    """The shopper could not pay. The message is written for them."""


class CardDeclinedError(PaymentError):
    def __init__(self, message: str, decline_code: str) -> None:
        super().__init__(message)
        self.decline_code = decline_code


class UnusableCardError(PaymentError):
    """Not a test card, or a method that this session does not offer."""


class SessionExpiredError(PaymentError):
    pass
