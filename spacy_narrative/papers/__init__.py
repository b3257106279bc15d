"""The models and experiments of Wilner et al. 2021 and of Mihaylov and Frank 2017. No default imports them."""
