<?xml version="1.0" encoding="UTF-8"?>
<xml><records><record><ref-type name="Journal Article">17</ref-type>
<contributors><authors><author><style>Writer, B</style></author></authors></contributors>
<titles><title>Gout in rowers</title></titles><pages>10-17</pages><dates><year>2020</year></dates>
<accession-num>900000001</accession-num><remote-database-provider>NLM</remote-database-provider>
<abstract>An invented record.</abstract></record></records></xml>
