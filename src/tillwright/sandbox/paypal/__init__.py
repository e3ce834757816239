"""A stand-in for PayPal's Orders, Payments, Disputes and Webhooks APIs."""
