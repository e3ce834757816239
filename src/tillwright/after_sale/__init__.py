"""What is done with an order once it is placed. Each use case is one `transaction.change`."""
