from setuptools import find_packages, setup

# configs/ goes into the wheel too, for the steps that train outside a clone.
setup(
    packages=[*find_packages(include=["spacy_narrative*"]), "spacy_narrative.configs"],
    package_dir={"spacy_narrative": "spacy_narrative", "spacy_narrative.configs": "configs"},
)
