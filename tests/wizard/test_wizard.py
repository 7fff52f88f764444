from rowlift_core.practice.samples import SAMPLES
from rowlift_core.wizard.outlook import outlook
from rowlift_core.wizard.wizard import Wizard
from tests.support.sites import MarketingCloud, Marketo


def test_a_similar_file_is_offered_the_earlier_recipe_but_never_its_overwrite(lab):
    site = MarketingCloud(lab.server)
    lab.upload(site.file(site.row(1)), site.recipe(target='mode = "overwrite"'), rows_replaced=8)
    wizard = Wizard(lab.context)
    wizard.open_file(lab.file([["Key", "E-mail address", "First", "Trait", "Spare", "Seats"], [*site.row(2), "2"]]))

    offer = wizard.offer()

    assert (dict(offer.change.renamed), list(offer.change.new)) == ({"Email": "E-mail address"}, ["Seats"])
    assert wizard.use_recipe(offer.recipe, offer=offer) == []
    assert wizard.recipe.fields["EmailAddress"].column == "E-mail address"
    assert wizard.recipe.target.mode == "add-and-update"
    wizard.open_file(lab.file("Planet,Moons\nMars,2\n"))
    assert wizard.offer() is None


def test_earlier_choices_are_suggested_without_their_consent_to_clear(lab):
    site = Marketo(lab.server)
    lab.upload(site.file(site.row(1)), site.recipe(trait='write = "clear"'))
    wizard = lab.wizard(site.file(site.row(2)), 'service = "marketo"')
    wizard.suggest()
    assert (wizard.recipe.fields["title"].column, wizard.recipe.fields["title"].write) == ("Trait", "replace")


def test_review_says_that_a_file_has_gone_there_before(lab):
    site = Marketo(lab.server)
    lab.upload(site.file(site.row(1)), site.recipe())
    cautions = []
    for rows, target in [([site.row(1)], ""), ([site.row(2)], ""), ([site.row(1)], 'list = "Newsletter"')]:
        wizard = lab.wizard(site.file(*rows), site.recipe(target=target))
        cautions.append("already went" in " ".join(outlook(wizard, wizard.compare()).cautions))
    assert cautions == [True, False, False]


def test_another_target_keeps_the_edits_and_the_matches_that_fit(lab):
    site = MarketingCloud(lab.server)
    wizard = lab.wizard(site.file(site.row(1)), site.recipe())
    wizard.change(wizard.answers.with_edits(wizard.answers.edits.replacing("K0", "Z0")))
    dropped = wizard.set_target(wizard.recipe.target.changed(data_extension="door-scans"))
    assert len(dropped) == 4
    assert wizard.check().values.to_pylist() == [{"SubscriberKey": "Z0001"}]


def test_a_connections_tag_is_suggested_for_the_connection_again(lab):
    sample = SAMPLES["action-builder"]
    earlier = lab.wizard(sample.file, sample.recipe.read_text(encoding="utf-8"))
    earlier.remember()
    wizard = lab.wizard(sample.file, 'service = "action-builder"\n[target]\ncampaign = "Northside hospitals"')
    wizard.suggest()
    assert set(wizard.answers.matches) == set(earlier.answers.matches)
