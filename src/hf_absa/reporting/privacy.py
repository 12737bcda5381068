"""Which columns identify people. A page gets passed around, so it holds those only on request."""

import re
from collections.abc import Collection

from hf_absa.text.contacts import has_contact
from hf_absa.text.normalization import canonical


def _words(listed: str) -> frozenset[str]:
    return frozenset(canonical(listed).split())


_CONTACTS = _words(
    "phone telephone tel mobile cell msisdn whatsapp contact email mail address handle ip nid nin bvn passport "
    "ফোন মোবাইল ইমেইল ইমেল মেইল ঠিকানা waya lamba lambar imel adireshi"
)
_PEOPLE = _words(
    "customer client user author reviewer commenter buyer guest patient student teacher member respondent sender "
    "person employee staff agent rider driver courier waiter cashier manager doctor owner assignee profile account "
    "by who from nick গ্রাহক গ্রাহকের ক্রেতা ক্রেতার লেখক ব্যবহারকারী কর্মী abokin ciniki marubuci ma'aikaci"
)
_NAMES = _words("name names নাম suna sunan")
# A column called "... name" is a person's, unless it is the name of one of these.
_THINGS = _words(
    "branch shop store outlet restaurant hotel product item brand model category city town area region district "
    "division state country zone channel platform source app page course department team company service campaign "
    "শাখা শাখার দোকান দোকানের পণ্য পণ্যের জেলা জেলার এলাকা এলাকার শহর শহরের reshe shago kaya gari jiha"
)
# "Customer type" and "Phone brand" sort people or things into kinds.
_KINDS = _THINGS | _words("type segment tier group level status rating score stars age gender language role method")
# Frequent parts of Bangladeshi, Hausa and English names, for columns whose own name gives nothing away.
_NAME_PARTS = _words(
    "md mst mr mrs ms dr mohammad mohammed muhammad abdul abdullahi abubakar ahmed ahmad ali islam rahman hossain "
    "hasan khan uddin begum khatun akter chowdhury das roy sarkar mia karim rahim nusrat fatima fatema aisha amina "
    "zainab hauwa hadiza maryam musa ibrahim usman umar yusuf sani bello aliyu garba suleiman adamu alhaji hajiya "
    "malam john james mary david sarah michael smith মো মোঃ মোহাম্মদ আব্দুল আহমেদ আলী ইসলাম রহমান হোসেন হাসান খান উদ্দিন "
    "বেগম খাতুন আক্তার চৌধুরী দাস রায় সরকার মিয়া করিম রহিম"
)
_HANDLE = re.compile(r"@\w|https?://|www\.")


def identifies_people(name: str, values: Collection[str]) -> bool:
    """Whether a column holds contacts or personal names, to judge by its name and its values.

    >>> identifies_people("customerName", ["A", "B"]), identifies_people("Branch name", ["Dhaka", "Kano"])
    (True, False)
    >>> identifies_people("Notes", ["01711-223344"]), identifies_people("Column 4", ["Musa Bello", "Ngozi Eze"])
    (True, True)
    """
    if any(has_contact(value) or _HANDLE.match(value) for value in values):
        return True
    words = _split(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    if any(word in _NAMES or word.endswith("name") for word in words):
        return not words & _THINGS or bool(words & _PEOPLE)
    if words & _KINDS:
        return False
    named = sum(bool(_split(value) & _NAME_PARTS) for value in values)
    return bool(words & (_CONTACTS | _PEOPLE)) or 0 < len(values) <= 4 * named


def _split(text: str) -> set[str]:
    return set(filter(None, re.split(r"[\s\d_.,:;/()#?*-]+", canonical(text).lower())))
