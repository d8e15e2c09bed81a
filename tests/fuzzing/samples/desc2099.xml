<?xml version="1.0" encoding="UTF-8"?>
<DescriptorRecordSet>
<DescriptorRecord><DescriptorUI>D1</DescriptorUI><DescriptorName><String>Illness</String></DescriptorName>
<TreeNumberList><TreeNumber>C01</TreeNumber></TreeNumberList></DescriptorRecord>
<DescriptorRecord><DescriptorUI>D2</DescriptorUI><DescriptorName><String>Gout</String></DescriptorName>
<TreeNumberList><TreeNumber>C01.1</TreeNumber></TreeNumberList><ConceptList>
<Concept PreferredConceptYN="Y"><ConceptUI>M1</ConceptUI><ScopeNote>A sore toe.</ScopeNote><ConceptRelationList>
<ConceptRelation RelationName="NRW"><Concept1UI>M1</Concept1UI><Concept2UI>M2</Concept2UI></ConceptRelation>
</ConceptRelationList></Concept>
<Concept PreferredConceptYN="N"><ConceptUI>M2</ConceptUI><TermList><Term><String>Podagra</String></Term></TermList></Concept>
</ConceptList></DescriptorRecord>
</DescriptorRecordSet>
