"""Word lists for the event rules."""

from . import word_set

RELATIVE_PRONOUNS = word_set("who whom which that")
RELATIVE_ADVERBS = word_set("where when why whereby wherein whose how")
# Heads of relative clauses that are rarely the missing object, as in "the day we met".
CIRCUMSTANCES = word_set("time day year night morning evening week month moment minute instant hour way reason place")

SPEECH = word_set(
    """add admit agree announce answer argue ask assent bark beg begin bellow boast breathe call chuckle command
    complain conclude confess continue cry declare demand drawl echo ejaculate enquire exclaim explain falter gasp
    go grin groan growl grumble grunt hiss howl inquire insist interpose interrupt laugh moan mumble murmur muse
    mutter note object observe offer order pant persist plead promise protest pursue quoth rejoin remark repeat
    reply respond resume retort return roar say scream screech shout shriek sigh smile snap snarl sneer sob squeak
    stammer suggest think thunder urge wail warn whine whisper wonder write yell"""
)
INTRANSITIVE = word_set(
    """appear arise arrive belong come die disappear emerge exist fall go happen laugh lie live look occur remain
    rise sit sleep smile stand stay talk wait"""
)
# With these, "it" stands for nobody: "it seems that ...", "it takes time to ...".
IMPERSONAL = word_set("appear happen look seem sound take turn")
# The subject of these is not who does the infinitive: "The book is easy to read."
TOUGH = word_set("best better difficult easy enough fun good great hard important impossible nice possible safe")
# Participles that serve as prepositions or only name a thing.
PREPOSITION_LIKE = word_set("according base concern consider depend include regard")
TELLING = word_set("advise assure convince inform notify promise remind show teach tell warn")
DITRANSITIVE = word_set("award bring deny give grant hand lend offer owe pass pay promise sell send show teach tell")
BENEFACTIVE = word_set("bake book build buy cook fetch find get knit make order pour save")
# The subject, not the object, does the infinitive: "She promised him to leave."
SUBJECT_CONTROL = word_set("promise use spend take have need waste vow swear")
# The object does what follows the preposition: "They accused him of lying."
OBJECT_CONTROL_PREPOSITIONS = word_set("from into for of against")
# The subject of the small clause is also the verb's own object: "She made him leave."
RAISING_TO_OBJECT = word_set(
    """allow ask call cause consider encourage expect feel find force get have hear help invite keep leave let like
    make need notice order permit require see tell urge want watch"""
)

NEGATIVE_WORDS = word_set("nobody nothing none neither noone nowhere naught")
FALSE_NEGATION = word_set("only just merely simply")
REASON_MARKS = word_set("because so to")
CONDITIONS = word_set("if unless whether lest provided providing supposing assuming")
# The clause that follows is taken as true.
FACTIVE = word_set(
    """acknowledge admit confess confirm discover find forget glad happy know learn note notice observe perceive
    prove realise realize recall recognise recognize recollect regret remember reveal sad see sorry surprised
    understand"""
)
# What follows happens whenever they do.
IMPLICATIVE = word_set(
    """begin bother catch cause cease come commence compel continue dare enjoy feel find finish force get go happen
    hasten hear help keep leave let lie make manage notice persuade proceed quit regret remember resume see send
    sit spend stand start venture watch"""
)
ATTITUDE = SPEECH | word_set(
    """allege appear assume believe claim deny doubt dream expect fancy fear feel guess hope imagine pretend
    reckon report seem suppose suspect swear tell trust wish"""
)
REALIS_PREPOSITIONS = word_set("after by on upon while since for in despite besides before")
STATIVE = word_set(
    """appear be belong believe consist contain depend deserve exist hate have include know lack like live love matter
    mean need own possess prefer remain require resemble seem suppose understand want wish"""
)

CITING = word_set("cite quote report")
ACCUSING = word_set("accuse blame charge")
# Their object does what the gerund says: "They stopped him from leaving."
CONTROLS_GERUND = ACCUSING | word_set(
    """arrest ban bar coax convict criticise criticize deter discourage dissuade force forgive hinder keep persuade
    praise prevent prohibit punish restrain save scold stop suspect talk thank trick"""
)

CLAIMING = word_set(
    """add admit allege announce argue assert assume believe claim declare deny estimate explain insist maintain report
    rumor rumour say state suppose testify think write"""
)
# What these report is the narrator's own word.
KNOWING = word_set(
    "discover find forget know learn notice perceive realise realize recall recognise recognize remember see understand"
)
SEEMING = word_set("appear prove seem")
REPORTING = (ATTITUDE | TELLING | CLAIMING | KNOWING) - SEEMING | word_set(
    "acknowledge confirm contend decide hear indicate mention predict read reflect reveal"
)
HEDGES = word_set(
    """alleged allegedly apparently maybe ostensibly perhaps possibly presumably probably purported purportedly
    reportedly reputedly rumored rumoured seemingly supposed supposedly suspected"""
)
# What is done "according to" these has no source.
NORMS = word_set("ability custom habit instruction law need order plan recipe rule schedule size taste tradition wish")

TIMES = word_set(
    """afternoon april august autumn century christmas dawn day daybreak decade december dusk easter eve evening
    february fortnight friday hour january july june midday midnight minute moment monday month morning night nightfall
    noon november o'clock october saturday september summer sunday sunrise sunset thursday today tomorrow tonight
    tuesday twilight wednesday week weekend winter year yesterday"""
)
TIME_ADVERBS = word_set("ago overnight today tomorrow tonight yesterday")
TIME_PREPOSITIONS = word_set(
    "after around at before between by during for from in on over since throughout till toward towards until within"
)
# After each preposition, the types of thing that make a place.
PLACE_TYPES = {
    **dict.fromkeys(word_set("across along around in on over throughout upon within"), word_set("place")),
    "at": word_set("place organization"),
    **dict.fromkeys(
        word_set("aboard above behind below beneath beside by inside near outside under"),
        word_set("place object plant"),
    ),
}
AIMING = word_set("aim fire gaze glance look peer point shoot stare throw")
COMPLEMENT_PREPOSITIONS = {
    **dict.fromkeys(word_set("change convert develop evolve grow transform turn"), "into"),
    **dict.fromkeys(word_set("appoint choose crown describe elect install name regard serve"), "as"),
}
RESULT_MARKS = word_set("so therefore consequently")
FUTURE_AUXILIARIES = word_set("will would shall")
