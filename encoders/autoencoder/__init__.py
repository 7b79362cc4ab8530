"""The autoencoder of the visual compass, and its code as a model's input."""
