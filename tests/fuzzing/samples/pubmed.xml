<?xml version="1.0" encoding="UTF-8"?>
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>900000001</PMID><Article>
<Journal><JournalIssue><Volume>3</Volume><PubDate><Year>2020</Year></PubDate></JournalIssue></Journal>
<ArticleTitle>Gout in <i>rowers</i></ArticleTitle><Pagination><MedlinePgn>10-17</MedlinePgn></Pagination>
<ELocationID EIdType="doi">10.5555/example.2</ELocationID>
<Abstract><AbstractText Label="RESULTS">An invented record.</AbstractText></Abstract>
<AuthorList><Author><LastName>Writer</LastName><ForeName>B</ForeName></Author></AuthorList>
</Article></MedlineCitation></PubmedArticle></PubmedArticleSet>
