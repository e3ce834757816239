"""Ways to pay. The names here are the public interface for a provider of one's own."""

from tillwright.payments.provider import (
    Capabilities,
    Prompt,
    Provider,
    ProviderRefused,
    RemoteDispute,
    RemotePayment,
    RemoteRefund,
    Session,
    SessionRequest,
)

__all__ = [
    "Capabilities",
    "Prompt",
    "Provider",
    "ProviderRefused",
    "RemoteDispute",
    "RemotePayment",
    "RemoteRefund",
    "Session",
    "SessionRequest",
]
