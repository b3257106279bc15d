"""Word lists for finding people and their grammatical gender ("m" or "f")."""

from . import word_set


def _gendered(male: str, female: str, either: str = "") -> dict[str, str | None]:
    groups: tuple[tuple[str, str | None], ...] = ((male, "m"), (female, "f"), (either, None))
    return {word: gender for text, gender in groups for word in word_set(text)}


PRONOUNS = _gendered("he him his himself", "she her hers herself")
FIRST_PERSON = word_set("i me my mine myself")

TITLES = _gendered(
    """mr mister sir lord master monsieur m herr signor senor don king prince duke count baron earl emperor uncle
    father brother squire grandpa""",
    """mrs miss ms madam madame mademoiselle mlle mme lady dame mistress frau signora senora queen princess duchess
    countess baroness empress aunt auntie mother sister widow grandma""",
    """dr doctor prof professor captain capt colonel col major general gen lieutenant lt sergeant admiral judge
    president senator governor minister secretary chairman rev reverend inspector officer cousin
    agent ambassador bishop brigadier chancellor chief cmdr coach commander commissioner constable corporal councillor
    cpl dc dci deputy det detective di ds imam marshal mayor midshipman mx nurse pastor pc prime private pvt rabbi rep
    representative sen sgt sheriff superintendent vice""",
)
SAME_TITLE = {
    "mister": "mr",
    "doctor": "dr",
    "professor": "prof",
    "capt": "captain",
    "col": "colonel",
    "mme": "madame",
    "mlle": "mademoiselle",
    "m": "monsieur",
    **{"cmdr": "commander", "cpl": "corporal", "det": "detective", "gen": "general", "lt": "lieutenant"},
    **{"pvt": "private", "rep": "representative", "rev": "reverend", "sen": "senator", "sgt": "sergeant"},
    **dict.fromkeys(("dc", "dci", "di", "ds"), "detective"),
}
ADDRESSES = word_set("mr mrs miss sir madam ma'am madame mademoiselle monsieur signor signora esquire lord lady")
MARRIED_TITLES = word_set("mrs madam madame lady frau widow")
KIN_TITLES = word_set("aunt auntie uncle cousin brother sister father mother grandma grandpa")
UNMARRIED_TITLES = word_set("miss mademoiselle")
ALIKE_TITLES = (
    UNMARRIED_TITLES,
    word_set("mrs madame madam"),
    word_set("mr monsieur herr signor senor master madame mademoiselle"),
)
"""One person may have any titles of one set."""
TITLES_BEFORE_GIVEN_NAMES = word_set(
    "sir lady miss master mr aunt auntie uncle cousin king queen prince princess don mademoiselle"
)
ABBREVIATED_TITLES = word_set("capt cmdr col cpl det dr gen lt m mlle mme mr mrs ms mx prof pvt rep rev sen sgt st")
HONORIFIC_SUFFIXES = word_set("chan dono hyung kun nim sama san senpai sensei ssi")
SPOUSES = _gendered("husband", "wife lady")
PARENTS = _gendered("father papa", "mother mamma mama")
NAME_DECORATIONS = word_set("the old young little poor dear good oh")

PERSON_NOUNS = _gendered(
    """man boy gentleman lad fellow guy father dad daddy papa son brother husband uncle nephew grandfather grandson
    grandpa king prince lord duke earl baron baronet count emperor knight squire master monk priest vicar rector
    parson curate clergyman butler footman coachman ferryman fisherman huntsman policeman landlord waiter bachelor
    widower bridegroom groom boyfriend wizard chap youth spokesman chairman businessman salesman postman nobleman
    horseman seaman statesman workman""",
    """woman girl lady lass maid maiden damsel mother mom mum mamma mama daughter sister wife aunt niece grandmother
    granddaughter grandma stepmother queen princess duchess countess empress mistress nun governess housekeeper
    landlady waitress actress hostess widow spinster bride girlfriend witch spokeswoman heroine goddess dame""",
    """person child baby infant kid teenager friend neighbour neighbor stranger visitor guest host companion cousin
    parent lover enemy servant doctor physician surgeon nurse teacher tutor student pupil professor lawyer judge
    clerk baker butcher miller farmer tailor smith blacksmith carpenter shoemaker shepherd hunter peasant merchant
    cook gardener driver pilot sailor soldier captain mate colonel officer sergeant guard detective thief robber
    prisoner beggar traveller traveler owner manager boss worker customer passenger patient artist painter poet
    writer author editor reporter singer actor player coach president minister senator governor mayor leader chief
    official giant dwarf troll fairy bartender speaker scientist engineer porter keeper victim suspect witness""",
)

CHILD_NOUNS = word_set("baby boy child girl kid lad lass youth")
# These say little but age and sex, and so often stand in for a name.
PLAIN_PERSON_NOUNS = CHILD_NOUNS | word_set("chap fellow gentleman lady maiden man woman")

NOT_PEOPLE = word_set(
    """monday tuesday wednesday thursday friday saturday sunday january february march july august september october
    november december christmas easter book chapter volume heaven english french german latin"""
)
# Common nouns that open a sentence with no article, as a name would.
MASS_NOUNS = word_set(
    """air anger autumn blood bread breakfast business chaos class coffee cold dark dawn day daylight death dinner dusk
    dust evening fate fear fire fog food frost fun gold grief hail heat help history hope hunger ice joy laughter life
    light lightning love luck lunch midnight milk mist money moonlight morning mud music nature news night noise noon
    oil pain panic peace power practice pride rain research sand school sleep smoke snow someone spring steam summer
    sunlight supper sweat talk tea thunder time trade traffic trouble truth war water weather wind wine winter word
    work"""
)
ABSTRACT_SUFFIXES = tuple(word_set("ness tion sion ing ity ence ance ment ism ship age ure thing"))
PLACE_WORDS = word_set(
    """abbey avenue bank bay bridge castle cathedral church city club co college company corp county court farm
    grange hall hill hospital hotel house inc inn island lake lane lodge ltd manor mountain mountains ocean palace
    park place river road school sea square states station street town university valley"""
)
PLACE_PREPOSITIONS = word_set("in at into near across throughout through")
# Verbs whose subject is nearly always a person.
PERSONAL_VERBS = word_set(
    """answer ask believe cry exclaim feel hear know laugh murmur nod remember reply shout sigh smile think whisper
    wonder"""
)

ANIMALS = word_set(
    """adder ant ape ass badger bat bear beast beaver bee beetle bird bitch blackbird boar buck buffalo bull bunny
    butterfly calf camel cat caterpillar cheetah chick chicken cock cockerel colt cow coyote crab crane creature cricket
    crocodile crow cub cuckoo deer doe dog dolphin donkey dormouse dove dragon duck duckling eagle eel elephant elk ewe
    falcon fawn ferret finch fish flea flounder fly foal fox frog gander giraffe gnat goat goose gorilla grasshopper
    gull hamster hare hawk hedgehog hen heron hog horse hound hyena jackal jay kangaroo kitten lamb lark leopard lion
    lioness lizard lobster lynx magpie mare mole monkey mosquito moth mouse mule nightingale otter owl ox panda panther
    parrot partridge peacock penguin pig pigeon piglet pony poodle pup puppy rabbit raccoon ram rat raven reindeer
    robin rooster salmon seal serpent shark sheep snail snake spaniel sparrow spider squirrel stag stallion steed stork
    swallow swan terrier thrush tiger toad tortoise trout turkey turtle viper vixen vulture wasp weasel whale wolf
    woodpecker worm wren zebra"""
)
SPECIES = ANIMALS - word_set("beast bird creature")
OPENING_TITLES = word_set("mr mrs sir dr")
"""A name begins at one of these, whatever capitals stand before it."""
