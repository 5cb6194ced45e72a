"""`roadworthy card`: a draft of a card from a model's shapes. Nothing here runs in an evaluation."""
