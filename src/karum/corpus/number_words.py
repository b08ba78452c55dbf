"""The value of each number word, in the languages that editions are in."""

_VALUES = [*range(1, 21), *range(30, 101, 10), 1000]
_WORDS = {
    "en": "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand",
    "de": "ein/eine/einen/einem/einer/eines zwei/beide/beiden drei vier fünf sechs sieben acht neun zehn elf zwölf "
    "dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn zwanzig dreißig/dreissig vierzig fünfzig sechzig "
    "siebzig achtzig neunzig hundert tausend",
    "fr": "un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize - - - "
    "vingt/vingts trente quarante cinquante soixante - - - cent/cents mille",
    "tr": "bir iki üç dört beş altı yedi sekiz dokuz on - - - - - - - - - yirmi otuz kırk elli altmış yetmiş seksen "
    "doksan yüz bin",
}
NUMBER_WORDS = {
    language: {
        word: value
        for spellings, value in zip(words.split(), _VALUES, strict=True)
        for word in spellings.split("/")
        if word != "-"
    }
    for language, words in _WORDS.items()
}
