from spacy_simtext.text.privatives import denied_words


def test_words_that_deny_another_are_found_by_place():
    forms = "afebrile rash nonsmoker untreated painless irregular".split()
    assert denied_words(forms) == {0: "febrile", 2: "smoker", 3: "treated", 4: "pain", 5: "regular"}


def test_look_alikes_deny_nothing():
    forms = "unilateral underlying united none nonsense unless regardless restless inflammable acute less"
    assert denied_words(forms.split()) == {}
