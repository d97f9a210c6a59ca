BEGIN TRANSACTION;
CREATE TABLE audit (
	position BIGINT NOT NULL, 
	type TEXT, 
	at TEXT, 
	actor TEXT, 
	subject_type TEXT, 
	subject_id TEXT, 
	document_id TEXT, 
	entity TEXT, 
	data TEXT, 
	PRIMARY KEY (position)
);
INSERT INTO "audit" VALUES(1,'index.chosen','2026-12-31T06:00:42.379940+00:00','system','index','69018dbe-7b47-5e39-b03c-b97bd7cfb709',NULL,NULL,'{"turn":1,"spaces":{"serving":{"name":"en-all-minilm-l6-v2-dcaf4351","embeddingModel":"Xenova/all-MiniLM-L6-v2","language":"en"},"wanted":null,"building":false,"retired":[]}}');
INSERT INTO "audit" VALUES(2,'user.created','2026-12-31T06:00:45.231789+00:00','system','user','17592155-58dd-554d-8ad0-e437bb51d9bd',NULL,NULL,'{"profile":{"name":{"owner":"17592155-58dd-554d-8ad0-e437bb51d9bd","sealed":"CH8+Ef7mR1wUExhwDWhMkQMPBoqByWUCl+NBcjXxeUQ8"},"role":"admin","scopes":[]}}');
INSERT INTO "audit" VALUES(3,'user.token_issued','2026-12-31T06:00:45.231789+00:00','system','user','17592155-58dd-554d-8ad0-e437bb51d9bd',NULL,NULL,'{"tokenId":"6a82ec5d-faf5-9849-7d98-91b8f4bafb96","label":{"owner":"17592155-58dd-554d-8ad0-e437bb51d9bd","sealed":"XFfaCVy9RSM2l+YYu5YiOjK/ZglPLAGxzL4/uLcZMEKOny5nGiAO1vZBh+yE7YG5"},"configured":true}');
INSERT INTO "audit" VALUES(4,'entity.put','2026-12-31T06:00:47.574972+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','entity','2947675c-5d00-b85a-4dae-c7bec6dc6716',NULL,'2947675c-5d00-b85a-4dae-c7bec6dc6716','{"entity":{"type":"property","id":{"owner":"2947675c-5d00-b85a-4dae-c7bec6dc6716","sealed":"O+jPX31NyRtFW78DgO8RbKDAAaMWtHUV3aL/4izKug=="},"ref":"2947675c-5d00-b85a-4dae-c7bec6dc6716"},"name":{"owner":"2947675c-5d00-b85a-4dae-c7bec6dc6716","sealed":"zwsweq4LMAnlS17E38odO4pP4FD4lZtECQkqJ80Otbcx++glgb12iIg="},"parent":null,"managed":false}');
INSERT INTO "audit" VALUES(5,'entity.put','2026-12-31T06:00:47.774104+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','entity','852e4ece-3aea-3234-fed7-08433e94ab56',NULL,'852e4ece-3aea-3234-fed7-08433e94ab56','{"entity":{"type":"property_unit","id":{"owner":"852e4ece-3aea-3234-fed7-08433e94ab56","sealed":"HAvavWccbg6DAiqNxahyD/xgzArgAc2m8W/e5B3k"},"ref":"852e4ece-3aea-3234-fed7-08433e94ab56"},"name":{"owner":"852e4ece-3aea-3234-fed7-08433e94ab56","sealed":"14BQM7qI71vqJubHc00v/GWmc690vM+ESLSFKbfkFCd79wwujlw1DLL1XBY="},"parent":{"type":"property","id":{"owner":"852e4ece-3aea-3234-fed7-08433e94ab56","sealed":"EJAJTDxTsWzs418OnnR9jMgrNvr7RmXP6giOkJWTfw=="},"ref":"2947675c-5d00-b85a-4dae-c7bec6dc6716"},"managed":false}');
INSERT INTO "audit" VALUES(6,'user.created','2026-12-31T06:00:49.008421+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','user','3b8e9046-f36f-4564-8d9e-c9618bc41c1a',NULL,NULL,'{"profile":{"name":{"owner":"3b8e9046-f36f-4564-8d9e-c9618bc41c1a","sealed":"EBPR710KywXIiZsozuaIoOdmbX2nX3FrXnjKzrFf/gyjQKzO"},"role":"reviewer","scopes":[{"type":"property","id":{"owner":"3b8e9046-f36f-4564-8d9e-c9618bc41c1a","sealed":"zWrDSuHWfiitKOOuKBl54p1Zbw347RfN7HO3DCk7wQ=="},"ref":"2947675c-5d00-b85a-4dae-c7bec6dc6716"}]}}');
INSERT INTO "audit" VALUES(7,'user.password_set','2026-12-31T06:00:49.008421+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','user','3b8e9046-f36f-4564-8d9e-c9618bc41c1a',NULL,NULL,'{}');
INSERT INTO "audit" VALUES(8,'user.token_issued','2026-12-31T06:00:49.126456+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','user','3b8e9046-f36f-4564-8d9e-c9618bc41c1a',NULL,NULL,'{"tokenId":"8dabf52a-f828-492f-86ee-ef11883acd6b","label":{"owner":"3b8e9046-f36f-4564-8d9e-c9618bc41c1a","sealed":"d2XdAIhefEBkE83qXGVMGVKfajieLnVCDaZ0780NlMQk"},"configured":false}');
INSERT INTO "audit" VALUES(9,'document.created','2026-12-31T06:00:54.664135+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','document','58476884-f1a9-4018-9d7a-4c910cd27a8a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"details":{"title":{"owner":"58476884-f1a9-4018-9d7a-4c910cd27a8a","sealed":"v/6UWIOWItncFQ6eu4pninrK9vs57LWCgyhoxkNgVHcC"},"notes":{"owner":"58476884-f1a9-4018-9d7a-4c910cd27a8a","sealed":"oOG1VRcqBA62ofEuw3CbYEWqwzYHzel9xroa5ix4o92Dwg=="},"documentType":"other","link":{"type":"property_unit","id":{"owner":"58476884-f1a9-4018-9d7a-4c910cd27a8a","sealed":"4fIzEsFUpB2X2Njx02aXQnO1wmhrmVRfqbz3MrHJ"},"ref":"852e4ece-3aea-3234-fed7-08433e94ab56"}}}');
INSERT INTO "audit" VALUES(10,'version.added','2026-12-31T06:00:54.664135+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"ab6c9b9f-c672-4171-b737-8168764c1c2a","number":1,"files":[{"fileId":"8635d510-72be-407e-84f3-172bc6154a8c","name":{"owner":"ab6c9b9f-c672-4171-b737-8168764c1c2a","sealed":"gOQFfeleki2ktSujTgfOHNieBqRDhjns6uBzbBiYxRrQSpb+8A=="},"sha256":{"owner":"ab6c9b9f-c672-4171-b737-8168764c1c2a","sealed":"Xy9vQ0xJV6n6JG0mNnHDuiWwmBQzQeHqsCoYU9DPqTxxgNIfbPdsvPYh2zyv4M/k/RrvDuaz8wXYb+JEyKXAIuRuPA8iFeM/1hICUtKdZB0dESJmMDxLfLmuy+M="},"mediaType":"application/pdf","size":920,"pages":1}],"lane":"interactive","activate":true,"expectation":null,"revises":null}');
INSERT INTO "audit" VALUES(11,'version.reading_requested','2026-12-31T06:00:54.664135+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"ab6c9b9f-c672-4171-b737-8168764c1c2a","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(12,'version.reading_started','2026-12-31T06:00:54.703230+00:00','system','version','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"ab6c9b9f-c672-4171-b737-8168764c1c2a","reading":1}');
INSERT INTO "audit" VALUES(13,'version.extracted','2026-12-31T06:01:00.905195+00:00','system','version','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"ab6c9b9f-c672-4171-b737-8168764c1c2a","reading":1,"ocrPages":{},"reused":{}}');
INSERT INTO "audit" VALUES(14,'version.pages_read','2026-12-31T06:01:00.905195+00:00','system','version','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"ab6c9b9f-c672-4171-b737-8168764c1c2a","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(15,'page.judged','2026-12-31T06:01:00.905195+00:00','system','version','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"documentId":"58476884-f1a9-4018-9d7a-4c910cd27a8a","versionId":"ab6c9b9f-c672-4171-b737-8168764c1c2a","fileId":"8635d510-72be-407e-84f3-172bc6154a8c","reading":1,"lane":"interactive","judgement":{"page":1,"verdict":"native","reasons":["trusted_text_layer"],"measures":{"characters":22.0,"letter_share":1.0,"word_likeness":1.0,"unmapped_characters":0.0,"invisible_characters":0.0,"image_share":0.0,"uncovered_letters":0.0,"inked":0.0}}}');
INSERT INTO "audit" VALUES(16,'version.text_accepted','2026-12-31T06:01:01.006422+00:00','system','version','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"ab6c9b9f-c672-4171-b737-8168764c1c2a","reading":1,"text":"d2c01f3a75eecd3ffcb045131a9752ac22c5f15aef0248d329ac540370a99c3c"}');
INSERT INTO "audit" VALUES(17,'version.indexing_requested','2026-12-31T06:01:01.006422+00:00','system','version','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"ab6c9b9f-c672-4171-b737-8168764c1c2a","generationId":"62894376-814b-529d-8fcb-01c8bde4997f","lane":"interactive"}');
INSERT INTO "audit" VALUES(18,'version.indexed','2026-12-31T06:01:02.632754+00:00','system','version','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"ab6c9b9f-c672-4171-b737-8168764c1c2a","generationId":"62894376-814b-529d-8fcb-01c8bde4997f","chunks":2,"hold":null}');
INSERT INTO "audit" VALUES(19,'version.activated','2026-12-31T06:01:02.632754+00:00','system','version','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"ab6c9b9f-c672-4171-b737-8168764c1c2a","superseded":null}');
INSERT INTO "audit" VALUES(20,'index.generation_written','2026-12-31T06:01:02.632754+00:00','system','index','2fa45328-a5c2-4c2a-a27d-151100c93b9a',NULL,NULL,'{"generationId":"62894376-814b-529d-8fcb-01c8bde4997f","characters":22,"nextChunks":null}');
INSERT INTO "audit" VALUES(21,'version.added','2026-12-31T06:01:03.606897+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","number":2,"files":[{"fileId":"c517cb8f-3e2d-4e87-b31f-140442a2a354","name":{"owner":"f764ea2d-e842-4b33-adfb-b09c001238b0","sealed":"SE0HYj9KRfDviylEQO8GvRYXz7VdpZ/lpP1dvhaHyzYr9A+s"},"sha256":{"owner":"f764ea2d-e842-4b33-adfb-b09c001238b0","sealed":"wjEdSvck01q8VaCx28GCfVoDdwoa1Xvh8MjC5DBpRVSwvIdejgFU+4pGe9ZkvJr5PmlSMdK04mKwbcwOzF/FuNaHtF/pwkm+5ulfMLpFMF772UIpa6FrJnThuQc="},"mediaType":"text/markdown","size":22,"pages":1}],"lane":"interactive","activate":true,"expectation":null,"revises":null}');
INSERT INTO "audit" VALUES(22,'version.reading_requested','2026-12-31T06:01:03.606897+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(23,'version.reading_started','2026-12-31T06:01:03.642428+00:00','system','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","reading":1}');
INSERT INTO "audit" VALUES(24,'version.extracted','2026-12-31T06:01:04.397970+00:00','system','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","reading":1,"ocrPages":{},"reused":{}}');
INSERT INTO "audit" VALUES(25,'version.pages_read','2026-12-31T06:01:04.397970+00:00','system','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(26,'page.judged','2026-12-31T06:01:04.397970+00:00','system','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"documentId":"58476884-f1a9-4018-9d7a-4c910cd27a8a","versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","fileId":"c517cb8f-3e2d-4e87-b31f-140442a2a354","reading":1,"lane":"interactive","judgement":{"page":1,"verdict":"native","reasons":["text_format"],"measures":{}}}');
INSERT INTO "audit" VALUES(27,'version.text_accepted','2026-12-31T06:01:04.472135+00:00','system','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","reading":1,"text":"cebe3de8c4b0676d2da37e88f4f9cc75898d85eb06c092c0999ec6c375abe9f4"}');
INSERT INTO "audit" VALUES(28,'version.indexing_requested','2026-12-31T06:01:04.472135+00:00','system','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","generationId":"1cfa6b54-3633-5c55-a50f-9a9e0bd52786","lane":"interactive"}');
INSERT INTO "audit" VALUES(29,'version.indexed','2026-12-31T06:01:04.647653+00:00','system','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","generationId":"1cfa6b54-3633-5c55-a50f-9a9e0bd52786","chunks":2,"hold":null}');
INSERT INTO "audit" VALUES(30,'version.activated','2026-12-31T06:01:04.647653+00:00','system','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","superseded":"ab6c9b9f-c672-4171-b737-8168764c1c2a"}');
INSERT INTO "audit" VALUES(31,'generation.retired','2026-12-31T06:01:04.647653+00:00','system','version','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"ab6c9b9f-c672-4171-b737-8168764c1c2a","generationId":"62894376-814b-529d-8fcb-01c8bde4997f"}');
INSERT INTO "audit" VALUES(32,'index.generation_written','2026-12-31T06:01:04.647653+00:00','system','index','e6d634cc-dea3-4b90-a0d9-6958d1571d40',NULL,NULL,'{"generationId":"1cfa6b54-3633-5c55-a50f-9a9e0bd52786","characters":22,"nextChunks":null}');
INSERT INTO "audit" VALUES(33,'generation.dropped','2026-12-31T06:01:04.738759+00:00','system','version','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"ab6c9b9f-c672-4171-b737-8168764c1c2a","generationId":"62894376-814b-529d-8fcb-01c8bde4997f"}');
INSERT INTO "audit" VALUES(34,'version.added','2026-12-31T06:01:04.964020+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","number":3,"files":[{"fileId":"06718695-912b-4a8a-984b-70858fe99f7c","name":{"owner":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","sealed":"+ZgFcXn4pSWB+Z6YGsZCQ/1tVPveof+W2fqWEExmkbv8ZI43"},"sha256":{"owner":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","sealed":"M/1Jeg9SAwqN4gPBceCbdk5+hWejNe2lIZNkMDpjub8dTZx7CxwHy3niBaCMQ0wYKNF+RTaNc9JXSCQM19jWfu/PwvCK7xORzxe0Z5U3XcOX0EGPlTjwlEf2d0Y="},"mediaType":"text/markdown","size":7,"pages":1}],"lane":"interactive","activate":false,"expectation":null,"revises":null}');
INSERT INTO "audit" VALUES(35,'version.reading_requested','2026-12-31T06:01:04.964020+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(36,'version.reading_started','2026-12-31T06:01:04.989867+00:00','system','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","reading":1}');
INSERT INTO "audit" VALUES(37,'version.extracted','2026-12-31T06:01:05.087740+00:00','system','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","reading":1,"ocrPages":{},"reused":{}}');
INSERT INTO "audit" VALUES(38,'version.pages_read','2026-12-31T06:01:05.087740+00:00','system','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(39,'page.judged','2026-12-31T06:01:05.087740+00:00','system','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"documentId":"58476884-f1a9-4018-9d7a-4c910cd27a8a","versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","fileId":"06718695-912b-4a8a-984b-70858fe99f7c","reading":1,"lane":"interactive","judgement":{"page":1,"verdict":"native","reasons":["text_format"],"measures":{}}}');
INSERT INTO "audit" VALUES(40,'version.text_accepted','2026-12-31T06:01:05.177878+00:00','system','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","reading":1,"text":"ba15cef0799d9abf3171dd9e41ba5146fe48d6cb3d7cd97bcce816337186c4c3"}');
INSERT INTO "audit" VALUES(41,'version.indexing_requested','2026-12-31T06:01:05.177878+00:00','system','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","generationId":"95017d3f-c2f4-5ab1-a499-b9594266c1c3","lane":"interactive"}');
INSERT INTO "audit" VALUES(42,'version.indexed','2026-12-31T06:01:05.362914+00:00','system','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","generationId":"95017d3f-c2f4-5ab1-a499-b9594266c1c3","chunks":2,"hold":"not_requested"}');
INSERT INTO "audit" VALUES(43,'index.generation_written','2026-12-31T06:01:05.362914+00:00','system','index','15ec08c9-2a96-4c07-bbfd-66db42587750',NULL,NULL,'{"generationId":"95017d3f-c2f4-5ab1-a499-b9594266c1c3","characters":7,"nextChunks":null}');
INSERT INTO "audit" VALUES(44,'version.added','2026-12-31T06:01:05.589925+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","number":4,"files":[{"fileId":"6a1f843a-108d-4e59-a5c7-f3c4464e5c41","name":{"owner":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","sealed":"/y8WFTdafK5RqMc0uxMDC4D34cQ2ejtyyvUn/DblG+ib1udP"},"sha256":{"owner":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","sealed":"1aDyaIWjKYNckZsMYZb0K28JGwgprfOi0JoOCwWfMkZpejXTlofHlEoCrD6IUJ5OA9IZlGP1+p5KT45EYsx+c3zC1gd1MeQHcMMVxdSwP0nAlLYI21MD8T7wCrs="},"mediaType":"text/markdown","size":9,"pages":1}],"lane":"interactive","activate":false,"expectation":null,"revises":null}');
INSERT INTO "audit" VALUES(45,'version.reading_requested','2026-12-31T06:01:05.589925+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(46,'version.reading_started','2026-12-31T06:01:05.613270+00:00','system','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","reading":1}');
INSERT INTO "audit" VALUES(47,'version.extracted','2026-12-31T06:01:05.681837+00:00','system','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","reading":1,"ocrPages":{},"reused":{}}');
INSERT INTO "audit" VALUES(48,'version.pages_read','2026-12-31T06:01:05.681837+00:00','system','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(49,'page.judged','2026-12-31T06:01:05.681837+00:00','system','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"documentId":"58476884-f1a9-4018-9d7a-4c910cd27a8a","versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","fileId":"6a1f843a-108d-4e59-a5c7-f3c4464e5c41","reading":1,"lane":"interactive","judgement":{"page":1,"verdict":"native","reasons":["text_format"],"measures":{}}}');
INSERT INTO "audit" VALUES(50,'version.text_accepted','2026-12-31T06:01:05.749464+00:00','system','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","reading":1,"text":"249bf045905bd20f1339db1271e79882460240d14ae6bfde8b29b38504adf07c"}');
INSERT INTO "audit" VALUES(51,'version.indexing_requested','2026-12-31T06:01:05.749464+00:00','system','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","generationId":"2df9832c-4e3a-561e-8522-504fdf2390f6","lane":"interactive"}');
INSERT INTO "audit" VALUES(52,'version.indexed','2026-12-31T06:01:05.915926+00:00','system','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","generationId":"2df9832c-4e3a-561e-8522-504fdf2390f6","chunks":2,"hold":"not_requested"}');
INSERT INTO "audit" VALUES(53,'index.generation_written','2026-12-31T06:01:05.915926+00:00','system','index','c188264d-3431-47d5-b039-dccf7210a0a3',NULL,NULL,'{"generationId":"2df9832c-4e3a-561e-8522-504fdf2390f6","characters":9,"nextChunks":null}');
INSERT INTO "audit" VALUES(54,'generation.retired','2026-12-31T06:01:06.019243+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","generationId":"2df9832c-4e3a-561e-8522-504fdf2390f6"}');
INSERT INTO "audit" VALUES(55,'version.purging','2026-12-31T06:01:06.019243+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a"}');
INSERT INTO "audit" VALUES(56,'document.changed','2026-12-31T06:01:06.132939+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','document','58476884-f1a9-4018-9d7a-4c910cd27a8a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"details":{"title":{"owner":"58476884-f1a9-4018-9d7a-4c910cd27a8a","sealed":"v/6UWIOWItncFQ6eu4pninrK9vs57LWCgyhoxkNgVHcC"},"notes":{"owner":"58476884-f1a9-4018-9d7a-4c910cd27a8a","sealed":"oOG1VRcqBA62ofEuw3CbYEWqwzYHzel9xroa5ix4o92Dwg=="},"documentType":"contract","link":{"type":"property_unit","id":{"owner":"58476884-f1a9-4018-9d7a-4c910cd27a8a","sealed":"4fIzEsFUpB2X2Njx02aXQnO1wmhrmVRfqbz3MrHJ"},"ref":"852e4ece-3aea-3234-fed7-08433e94ab56"}},"relabel":true}');
INSERT INTO "audit" VALUES(57,'generation.dropped','2026-12-31T06:01:06.183471+00:00','system','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a","generationId":"2df9832c-4e3a-561e-8522-504fdf2390f6"}');
INSERT INTO "audit" VALUES(58,'version.purged','2026-12-31T06:01:06.360856+00:00','system','version','4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"4e47f55b-25a1-4b71-9dde-83a2bb98ea0a"}');
INSERT INTO "audit" VALUES(59,'document.created','2026-12-31T06:01:06.392717+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','document','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"details":{"title":{"owner":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","sealed":"P261UgQBf2RAJ1yFQNvgLBk7ddRriB6lkIg3Z8C6TRBOhPsMEw=="},"notes":{"owner":"16c2ce70-32fb-4628-aeff-2d8cbd3fc3df","sealed":"w/ZIJ7SlUvtn9eUbJGBJZhe72MsrMsx5VidnKQ=="},"documentType":"other","link":{"type":"property_unit","id":{"owner":"16c2ce70-32fb-4628-aeff-2d8cbd3fc3df","sealed":"aP/WP6BZiUKdIanwuOj0sTzImcXFBjStM8XiDIre"},"ref":"852e4ece-3aea-3234-fed7-08433e94ab56"}}}');
INSERT INTO "audit" VALUES(60,'version.added','2026-12-31T06:01:06.392717+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","number":1,"files":[{"fileId":"d1cd71df-8f7d-430e-aac3-50d9b22ec8ab","name":{"owner":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","sealed":"gAqmKkOL0X9Jnbut41xENLEa7ehcmv+6N23Sx/joTGhvtBLfIQ=="},"sha256":{"owner":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","sealed":"mrRnmz05Oe/Y77FnaKg8PKN6C5djtp9RKPipfbZOLZOYdvQ4U7XLIx61t8TddHSLHO3rtFtW/Z6DgpGDywE0HcJHkfzalmlPEGqibQLP3EjIkhl7EAjG4ohXwXg="},"mediaType":"application/pdf","size":4515,"pages":1}],"lane":"interactive","activate":true,"expectation":null,"revises":null}');
INSERT INTO "audit" VALUES(61,'version.reading_requested','2026-12-31T06:01:06.392717+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(62,'document.relabelled','2026-12-31T06:01:06.407146+00:00','system','document','58476884-f1a9-4018-9d7a-4c910cd27a8a','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{}');
INSERT INTO "audit" VALUES(63,'version.reading_started','2026-12-31T06:01:06.440367+00:00','system','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","reading":1}');
INSERT INTO "audit" VALUES(64,'version.extracted','2026-12-31T06:01:07.518067+00:00','system','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","reading":1,"ocrPages":{"d1cd71df-8f7d-430e-aac3-50d9b22ec8ab":[1]},"reused":{}}');
INSERT INTO "audit" VALUES(65,'page.judged','2026-12-31T06:01:07.518067+00:00','system','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"documentId":"16c2ce70-32fb-4628-aeff-2d8cbd3fc3df","versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","fileId":"d1cd71df-8f7d-430e-aac3-50d9b22ec8ab","reading":1,"lane":"interactive","judgement":{"page":1,"verdict":"ocr","reasons":["no_text_layer"],"measures":{"characters":0.0,"letter_share":1.0,"word_likeness":1.0,"unmapped_characters":0.0,"invisible_characters":0.0,"image_share":0.999,"uncovered_letters":0.0,"inked":1.0}}}');
INSERT INTO "audit" VALUES(66,'page.read','2026-12-31T06:01:12.905836+00:00','system','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"documentId":"16c2ce70-32fb-4628-aeff-2d8cbd3fc3df","versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","fileId":"d1cd71df-8f7d-430e-aac3-50d9b22ec8ab","page":1,"lines":1,"flags":0}');
INSERT INTO "audit" VALUES(67,'version.pages_read','2026-12-31T06:01:12.905836+00:00','system','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(68,'review.requested','2026-12-31T06:01:12.994989+00:00','system','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","reading":1,"candidate":"4b8f98943c68d5e7d70f5baae24ff27c6924a5d37972e043a0fb8ee6ea233ccf","flags":0}');
INSERT INTO "audit" VALUES(69,'document.created','2026-12-31T06:01:13.161220+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','document','f9f327bd-887c-46d0-9c3c-5033d5db826b','f9f327bd-887c-46d0-9c3c-5033d5db826b',NULL,'{"details":{"title":{"owner":"4c492c35-7efe-4be1-a97e-be06dc00575f","sealed":"GoNEstit4E9KYgQCSetRG8DzuK7C+5oLwtOEgvmTp4JhYrcNNJud"},"notes":{"owner":"f9f327bd-887c-46d0-9c3c-5033d5db826b","sealed":"Sic7V55C2oZKmcQE13Mdi0Go6ti0RifWK7oIaQ=="},"documentType":"other","link":{"type":"property_unit","id":{"owner":"f9f327bd-887c-46d0-9c3c-5033d5db826b","sealed":"0tdp0gtx9DqUe8IK35uIvweMXTUnCFsCFro5aok1"},"ref":"852e4ece-3aea-3234-fed7-08433e94ab56"}}}');
INSERT INTO "audit" VALUES(70,'version.added','2026-12-31T06:01:13.161220+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','4c492c35-7efe-4be1-a97e-be06dc00575f','f9f327bd-887c-46d0-9c3c-5033d5db826b',NULL,'{"versionId":"4c492c35-7efe-4be1-a97e-be06dc00575f","number":1,"files":[{"fileId":"5e28182c-a4c4-49fd-855f-ca6fe5a8f475","name":{"owner":"4c492c35-7efe-4be1-a97e-be06dc00575f","sealed":"xvKbCJxJwVl2wbkVZTAm79yKAT4a+NLi7Z09KB4JJPdmPcyJH1u4"},"sha256":{"owner":"4c492c35-7efe-4be1-a97e-be06dc00575f","sealed":"8xTHqT/U/z1qka5tkZ3rCp/skBwz7fJTgcn3WLr/pD+6P2cNfbMuOqyhUxy1K+/F3MRpDTTtB89mm3i5+Wng3pNvWFBWSOBxk7dAPnLsIjlxy2YBkvbk6pUbEMo="},"mediaType":"application/pdf","size":4947,"pages":1}],"lane":"interactive","activate":true,"expectation":null,"revises":null}');
INSERT INTO "audit" VALUES(71,'version.reading_requested','2026-12-31T06:01:13.161220+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','4c492c35-7efe-4be1-a97e-be06dc00575f','f9f327bd-887c-46d0-9c3c-5033d5db826b',NULL,'{"versionId":"4c492c35-7efe-4be1-a97e-be06dc00575f","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(72,'version.reading_started','2026-12-31T06:01:13.181201+00:00','system','version','4c492c35-7efe-4be1-a97e-be06dc00575f','f9f327bd-887c-46d0-9c3c-5033d5db826b',NULL,'{"versionId":"4c492c35-7efe-4be1-a97e-be06dc00575f","reading":1}');
INSERT INTO "audit" VALUES(73,'version.extracted','2026-12-31T06:01:13.247586+00:00','system','version','4c492c35-7efe-4be1-a97e-be06dc00575f','f9f327bd-887c-46d0-9c3c-5033d5db826b',NULL,'{"versionId":"4c492c35-7efe-4be1-a97e-be06dc00575f","reading":1,"ocrPages":{"5e28182c-a4c4-49fd-855f-ca6fe5a8f475":[1]},"reused":{}}');
INSERT INTO "audit" VALUES(74,'page.judged','2026-12-31T06:01:13.247586+00:00','system','version','4c492c35-7efe-4be1-a97e-be06dc00575f','f9f327bd-887c-46d0-9c3c-5033d5db826b',NULL,'{"documentId":"f9f327bd-887c-46d0-9c3c-5033d5db826b","versionId":"4c492c35-7efe-4be1-a97e-be06dc00575f","fileId":"5e28182c-a4c4-49fd-855f-ca6fe5a8f475","reading":1,"lane":"interactive","judgement":{"page":1,"verdict":"ocr","reasons":["no_text_layer"],"measures":{"characters":0.0,"letter_share":1.0,"word_likeness":1.0,"unmapped_characters":0.0,"invisible_characters":0.0,"image_share":0.999,"uncovered_letters":0.0,"inked":1.0}}}');
INSERT INTO "audit" VALUES(75,'page.read','2026-12-31T06:01:14.125792+00:00','system','version','4c492c35-7efe-4be1-a97e-be06dc00575f','f9f327bd-887c-46d0-9c3c-5033d5db826b',NULL,'{"documentId":"f9f327bd-887c-46d0-9c3c-5033d5db826b","versionId":"4c492c35-7efe-4be1-a97e-be06dc00575f","fileId":"5e28182c-a4c4-49fd-855f-ca6fe5a8f475","page":1,"lines":1,"flags":0}');
INSERT INTO "audit" VALUES(76,'version.pages_read','2026-12-31T06:01:14.125792+00:00','system','version','4c492c35-7efe-4be1-a97e-be06dc00575f','f9f327bd-887c-46d0-9c3c-5033d5db826b',NULL,'{"versionId":"4c492c35-7efe-4be1-a97e-be06dc00575f","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(77,'review.requested','2026-12-31T06:01:14.229225+00:00','system','version','4c492c35-7efe-4be1-a97e-be06dc00575f','f9f327bd-887c-46d0-9c3c-5033d5db826b',NULL,'{"versionId":"4c492c35-7efe-4be1-a97e-be06dc00575f","reading":1,"candidate":"cd189733d26f2cc2e8307cc8f7605aed103aa63fb0b76b2435e6244aabdbb84c","flags":0}');
INSERT INTO "audit" VALUES(78,'document.created','2026-12-31T06:01:14.449921+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','document','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd',NULL,'{"details":{"title":{"owner":"9286181a-8d75-4c2a-87ae-6cb25994a14c","sealed":"KBa57Dun4/P/ZGmB4lAGVilyhx+1qCyULgngHYGlAWvRtPYlN1LQ"},"notes":{"owner":"5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd","sealed":"QwDaOqzDiDNYtVfw4catDYr0JXfxpA1GOuCMRQ=="},"documentType":"other","link":{"type":"property_unit","id":{"owner":"5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd","sealed":"IHiYcXLT2ol/3DYbJ7n6suu5lZdPD0JpgFoAN0WH"},"ref":"852e4ece-3aea-3234-fed7-08433e94ab56"}}}');
INSERT INTO "audit" VALUES(79,'version.added','2026-12-31T06:01:14.449921+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','9286181a-8d75-4c2a-87ae-6cb25994a14c','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd',NULL,'{"versionId":"9286181a-8d75-4c2a-87ae-6cb25994a14c","number":1,"files":[{"fileId":"661bca4b-b0b6-4efb-9f35-9656e3d46759","name":{"owner":"9286181a-8d75-4c2a-87ae-6cb25994a14c","sealed":"Mr6riaRES7x2K/jJFSQ3nqwyBLBPjSOKyHVHO1K8udZss2d51sbP"},"sha256":{"owner":"9286181a-8d75-4c2a-87ae-6cb25994a14c","sealed":"ypS2n0H66I7QMaO1pDLQ+GZBNGAxXWuiNG4nh46nDveU5tSFKLh1CePr+eUfyFb0DY7m7OmJNnTh+auesbzCaI1ZUoPFnQJ/mjanDPH2cDb+A9j5c+lt48c/Se8="},"mediaType":"application/pdf","size":4801,"pages":1}],"lane":"interactive","activate":true,"expectation":null,"revises":null}');
INSERT INTO "audit" VALUES(80,'version.reading_requested','2026-12-31T06:01:14.449921+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','9286181a-8d75-4c2a-87ae-6cb25994a14c','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd',NULL,'{"versionId":"9286181a-8d75-4c2a-87ae-6cb25994a14c","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(81,'version.reading_started','2026-12-31T06:01:14.473940+00:00','system','version','9286181a-8d75-4c2a-87ae-6cb25994a14c','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd',NULL,'{"versionId":"9286181a-8d75-4c2a-87ae-6cb25994a14c","reading":1}');
INSERT INTO "audit" VALUES(82,'version.extracted','2026-12-31T06:01:14.573873+00:00','system','version','9286181a-8d75-4c2a-87ae-6cb25994a14c','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd',NULL,'{"versionId":"9286181a-8d75-4c2a-87ae-6cb25994a14c","reading":1,"ocrPages":{"661bca4b-b0b6-4efb-9f35-9656e3d46759":[1]},"reused":{}}');
INSERT INTO "audit" VALUES(83,'page.judged','2026-12-31T06:01:14.573873+00:00','system','version','9286181a-8d75-4c2a-87ae-6cb25994a14c','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd',NULL,'{"documentId":"5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd","versionId":"9286181a-8d75-4c2a-87ae-6cb25994a14c","fileId":"661bca4b-b0b6-4efb-9f35-9656e3d46759","reading":1,"lane":"interactive","judgement":{"page":1,"verdict":"ocr","reasons":["no_text_layer"],"measures":{"characters":0.0,"letter_share":1.0,"word_likeness":1.0,"unmapped_characters":0.0,"invisible_characters":0.0,"image_share":0.999,"uncovered_letters":0.0,"inked":1.0}}}');
INSERT INTO "audit" VALUES(84,'page.read','2026-12-31T06:01:15.413866+00:00','system','version','9286181a-8d75-4c2a-87ae-6cb25994a14c','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd',NULL,'{"documentId":"5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd","versionId":"9286181a-8d75-4c2a-87ae-6cb25994a14c","fileId":"661bca4b-b0b6-4efb-9f35-9656e3d46759","page":1,"lines":1,"flags":0}');
INSERT INTO "audit" VALUES(85,'version.pages_read','2026-12-31T06:01:15.413866+00:00','system','version','9286181a-8d75-4c2a-87ae-6cb25994a14c','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd',NULL,'{"versionId":"9286181a-8d75-4c2a-87ae-6cb25994a14c","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(86,'review.requested','2026-12-31T06:01:15.511827+00:00','system','version','9286181a-8d75-4c2a-87ae-6cb25994a14c','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd',NULL,'{"versionId":"9286181a-8d75-4c2a-87ae-6cb25994a14c","reading":1,"candidate":"c714e47517538d89593c0ee621a30ee736e095ea1470a2bf813cd9ece2d5cd81","flags":0}');
INSERT INTO "audit" VALUES(87,'review.approved','2026-12-31T06:01:15.727889+00:00','3b8e9046-f36f-4564-8d9e-c9618bc41c1a','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","text":"fdaed11452e015c06c89c4196a13776c86887977324529254222fb3b7e296ced","corrections":"5354d438010d9877aa27ae0b27f2b95607128507dd1c36130b88ba34c6cc3ebb","changedLines":1,"expectation":null}');
INSERT INTO "audit" VALUES(88,'version.indexing_requested','2026-12-31T06:01:15.727889+00:00','3b8e9046-f36f-4564-8d9e-c9618bc41c1a','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","generationId":"90d5acc8-085e-537c-a7fc-c0457053bb66","lane":"interactive"}');
INSERT INTO "audit" VALUES(89,'version.indexed','2026-12-31T06:01:16.086307+00:00','system','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","generationId":"90d5acc8-085e-537c-a7fc-c0457053bb66","chunks":2,"hold":null}');
INSERT INTO "audit" VALUES(90,'version.activated','2026-12-31T06:01:16.086307+00:00','system','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","superseded":null}');
INSERT INTO "audit" VALUES(91,'index.generation_written','2026-12-31T06:01:16.086307+00:00','system','index','83cc56af-9727-4dc9-9436-a8d37db28429',NULL,NULL,'{"generationId":"90d5acc8-085e-537c-a7fc-c0457053bb66","characters":16,"nextChunks":null}');
INSERT INTO "audit" VALUES(92,'review.rejected','2026-12-31T06:01:16.221948+00:00','3b8e9046-f36f-4564-8d9e-c9618bc41c1a','version','9286181a-8d75-4c2a-87ae-6cb25994a14c','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd',NULL,'{"versionId":"9286181a-8d75-4c2a-87ae-6cb25994a14c","code":"REVIEW_REJECTED","reason":{"owner":"9286181a-8d75-4c2a-87ae-6cb25994a14c","sealed":"TYcFJEnRT1ko8D+0IYF/uo/IHHFge95Iy6zK3+OyYwFWowkeYx6/"}}');
INSERT INTO "audit" VALUES(93,'document.created','2026-12-31T06:01:16.325946+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','document','1690bdce-d7db-4246-aeb2-22326b89e36f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{"details":{"title":{"owner":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","sealed":"9knMMwqCk9jFeKp90Ggo8EZj6uaW7c5aU8mAP/GOhyycGAhn0Wc="},"notes":{"owner":"1690bdce-d7db-4246-aeb2-22326b89e36f","sealed":"Nu/HMwgHuT6XTiZ8V50SpCNf/fn31cb1Jb59pQ=="},"documentType":"other","link":null}}');
INSERT INTO "audit" VALUES(94,'version.added','2026-12-31T06:01:16.325946+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','7d6b69a2-1985-4c0c-99a7-62f3064d2f9f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{"versionId":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","number":1,"files":[{"fileId":"1a1ecba0-5a9e-404f-8b62-db25bf34e72a","name":{"owner":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","sealed":"QCao+HicUcTHBRSk/6wURTodx3524/h3fxFC8OEgCNSeaLBWq/4="},"sha256":{"owner":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","sealed":"NQYOGs0zbuJQLQfwM70FYrkwtXPfQYaaeemWxW0wZYUdk60/u6112mJcLqHcb2e2j96i6Xsjlz5TbeGLEBwlJSh14dpwTiOWBHLYT9nYr83lyBYC+StwA6GyICQ="},"mediaType":"text/plain","size":6,"pages":1}],"lane":"interactive","activate":true,"expectation":null,"revises":null}');
INSERT INTO "audit" VALUES(95,'version.reading_requested','2026-12-31T06:01:16.325946+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','7d6b69a2-1985-4c0c-99a7-62f3064d2f9f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{"versionId":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(96,'version.reading_started','2026-12-31T06:01:16.354972+00:00','system','version','7d6b69a2-1985-4c0c-99a7-62f3064d2f9f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{"versionId":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","reading":1}');
INSERT INTO "audit" VALUES(97,'version.extracted','2026-12-31T06:01:16.416662+00:00','system','version','7d6b69a2-1985-4c0c-99a7-62f3064d2f9f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{"versionId":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","reading":1,"ocrPages":{},"reused":{}}');
INSERT INTO "audit" VALUES(98,'version.pages_read','2026-12-31T06:01:16.416662+00:00','system','version','7d6b69a2-1985-4c0c-99a7-62f3064d2f9f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{"versionId":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(99,'page.judged','2026-12-31T06:01:16.416662+00:00','system','version','7d6b69a2-1985-4c0c-99a7-62f3064d2f9f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{"documentId":"1690bdce-d7db-4246-aeb2-22326b89e36f","versionId":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","fileId":"1a1ecba0-5a9e-404f-8b62-db25bf34e72a","reading":1,"lane":"interactive","judgement":{"page":1,"verdict":"native","reasons":["text_format"],"measures":{}}}');
INSERT INTO "audit" VALUES(100,'version.text_accepted','2026-12-31T06:01:16.509868+00:00','system','version','7d6b69a2-1985-4c0c-99a7-62f3064d2f9f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{"versionId":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","reading":1,"text":"e69b94055f1ee5466210e523158b7eb991925ffa8843fb1a58e0d1590d1d51ba"}');
INSERT INTO "audit" VALUES(101,'version.indexing_requested','2026-12-31T06:01:16.509868+00:00','system','version','7d6b69a2-1985-4c0c-99a7-62f3064d2f9f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{"versionId":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","generationId":"3d9f3cf6-3021-5274-8622-38107b1f6b3f","lane":"interactive"}');
INSERT INTO "audit" VALUES(102,'version.indexed','2026-12-31T06:01:16.718041+00:00','system','version','7d6b69a2-1985-4c0c-99a7-62f3064d2f9f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{"versionId":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","generationId":"3d9f3cf6-3021-5274-8622-38107b1f6b3f","chunks":2,"hold":null}');
INSERT INTO "audit" VALUES(103,'version.activated','2026-12-31T06:01:16.718041+00:00','system','version','7d6b69a2-1985-4c0c-99a7-62f3064d2f9f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{"versionId":"7d6b69a2-1985-4c0c-99a7-62f3064d2f9f","superseded":null}');
INSERT INTO "audit" VALUES(104,'index.generation_written','2026-12-31T06:01:16.718041+00:00','system','index','13966eca-812b-4724-89a0-a623b9b702b3',NULL,NULL,'{"generationId":"3d9f3cf6-3021-5274-8622-38107b1f6b3f","characters":6,"nextChunks":null}');
INSERT INTO "audit" VALUES(105,'document.erased','2026-12-31T06:01:16.818792+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','document','1690bdce-d7db-4246-aeb2-22326b89e36f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{}');
INSERT INTO "audit" VALUES(106,'maintenance.opened','2026-12-31T06:01:16.895070+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','maintenance_request','5c58a854-6dcb-4e19-a385-04e19ba325f0',NULL,'b27d2294-0137-302f-e1d9-5857c6e86e29','{"ref":"b27d2294-0137-302f-e1d9-5857c6e86e29","fields":{"unitId":{"owner":"5c58a854-6dcb-4e19-a385-04e19ba325f0","sealed":"XesBIydcapT1tXATHJ82WwGXdf626XoqqsIU46RG"},"currency":{"owner":"5c58a854-6dcb-4e19-a385-04e19ba325f0","sealed":"znKRwZNHKNc7/EiMrIEG8HhhtYnhD0zsYRu0vUCa+w=="},"propertyId":{"owner":"5c58a854-6dcb-4e19-a385-04e19ba325f0","sealed":"b5mBnSikcMjy3KDobuGKiaRozH1YpexJSrFhdyUoyQ=="},"description":{"owner":"5c58a854-6dcb-4e19-a385-04e19ba325f0","sealed":"s/i8p5Ugr/cWm6NhB18Rqq2/g/N3B12WdU4OdYQ7LKcex3KSPC8EX5Q="},"priority":{"owner":"5c58a854-6dcb-4e19-a385-04e19ba325f0","sealed":"KU/liaSQh3rrNXgZGXQloUC+MqmLysAVVuN4VqoRfTnexA=="}}}');
INSERT INTO "audit" VALUES(107,'entity.put','2026-12-31T06:01:16.895070+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','entity','b27d2294-0137-302f-e1d9-5857c6e86e29',NULL,'b27d2294-0137-302f-e1d9-5857c6e86e29','{"entity":{"type":"maintenance_request","id":{"owner":"b27d2294-0137-302f-e1d9-5857c6e86e29","sealed":"Rqew+8l217ue1HrhOnQmc54rl+zomeYyoUorVYbomjgngveCFApTl1+RjSrdEKush/1tlAQnpd7L4fhHAGIYlw=="},"ref":"b27d2294-0137-302f-e1d9-5857c6e86e29"},"name":{"owner":"b27d2294-0137-302f-e1d9-5857c6e86e29","sealed":"ZtrNJisvEJ88BEztqwTRihqMFTVUpqG64cd8uRGdDFCiw0/Iwtqx9iw="},"parent":{"type":"property_unit","id":{"owner":"b27d2294-0137-302f-e1d9-5857c6e86e29","sealed":"sZL7u088IMhZGKNWzXmVeR9L4KQhAH9k3zaQgCor"},"ref":"852e4ece-3aea-3234-fed7-08433e94ab56"},"managed":true}');
INSERT INTO "audit" VALUES(108,'document.purged','2026-12-31T06:01:17.034012+00:00','system','document','1690bdce-d7db-4246-aeb2-22326b89e36f','1690bdce-d7db-4246-aeb2-22326b89e36f',NULL,'{}');
INSERT INTO "audit" VALUES(109,'maintenance.expense_added','2026-12-31T06:01:17.029532+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','maintenance_request','5c58a854-6dcb-4e19-a385-04e19ba325f0',NULL,'b27d2294-0137-302f-e1d9-5857c6e86e29','{"ref":"b27d2294-0137-302f-e1d9-5857c6e86e29","expenseId":"cf128a2a-562f-4ed0-8920-0ed7a3575305","amount":{"owner":"5c58a854-6dcb-4e19-a385-04e19ba325f0","sealed":"BZY3lD4pmxEMXMqL7azPUuMwk1ylBh2XNpuQPv88N0g2"},"description":{"owner":"5c58a854-6dcb-4e19-a385-04e19ba325f0","sealed":"8xOZOs4ZuOoa5f+UdzM6tFK3eQPHHiKmVELqog=="},"invoiceDocumentId":"16c2ce70-32fb-4628-aeff-2d8cbd3fc3df"}');
INSERT INTO "audit" VALUES(110,'entity.put','2026-12-31T06:01:17.029532+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','entity','00463821-78c3-7b2d-f271-bc1c09b0dc19',NULL,'00463821-78c3-7b2d-f271-bc1c09b0dc19','{"entity":{"type":"expense","id":{"owner":"00463821-78c3-7b2d-f271-bc1c09b0dc19","sealed":"rjkB1iADFTgSTUpfaDOJ3G6A7d8zlmShPEqP0Xyg+K08GBbj4rLcbopY6+6WAAjEEHKhvlOXXiRMfw9zvZ+loA=="},"ref":"00463821-78c3-7b2d-f271-bc1c09b0dc19"},"name":{"owner":"00463821-78c3-7b2d-f271-bc1c09b0dc19","sealed":"9vE6K1tL/IpZ4su5ztxCzJp8+3W5wgQJI5bNpK0iGSNJaiE="},"parent":{"type":"maintenance_request","id":{"owner":"00463821-78c3-7b2d-f271-bc1c09b0dc19","sealed":"vsIiEJyz9Sg+pz2jjBSUU7L0DG0bNAhmGY5JgHg8PBg+QH+srwuI5UcIrjrfhNvDI3JoA01wRpMQlFtwOcijZQ=="},"ref":"b27d2294-0137-302f-e1d9-5857c6e86e29"},"managed":true}');
INSERT INTO "audit" VALUES(111,'maintenance.status_changed','2026-12-31T06:01:17.099028+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','maintenance_request','5c58a854-6dcb-4e19-a385-04e19ba325f0',NULL,'b27d2294-0137-302f-e1d9-5857c6e86e29','{"ref":"b27d2294-0137-302f-e1d9-5857c6e86e29","previous":"OPEN","status":"COMPLETED","note":null}');
INSERT INTO "audit" VALUES(112,'rebuild.requested','2026-12-31T06:01:17.165943+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f","options":{"mode":"full_rebuild","scope":"all","entityType":null,"entityId":null,"documentId":null,"deleteBeforeReindex":false,"forceOcr":false,"maxDocuments":100000},"entityId":null,"retryOf":null,"candidates":3,"skipped":2,"overLimit":0,"heads":[["58476884-f1a9-4018-9d7a-4c910cd27a8a","f764ea2d-e842-4b33-adfb-b09c001238b0",null],["58476884-f1a9-4018-9d7a-4c910cd27a8a","08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93",null],["16c2ce70-32fb-4628-aeff-2d8cbd3fc3df","01bf7193-3d2a-40a3-b6c3-1f020eebddc5",null]]}');
INSERT INTO "audit" VALUES(113,'rebuild.items_listed','2026-12-31T06:01:17.165943+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f","first":0,"targets":[["58476884-f1a9-4018-9d7a-4c910cd27a8a","f764ea2d-e842-4b33-adfb-b09c001238b0",null],["58476884-f1a9-4018-9d7a-4c910cd27a8a","08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93",null],["16c2ce70-32fb-4628-aeff-2d8cbd3fc3df","01bf7193-3d2a-40a3-b6c3-1f020eebddc5",null],["f9f327bd-887c-46d0-9c3c-5033d5db826b","4c492c35-7efe-4be1-a97e-be06dc00575f","no_trusted_text"],["5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd","9286181a-8d75-4c2a-87ae-6cb25994a14c","no_trusted_text"]]}');
INSERT INTO "audit" VALUES(114,'rebuild.started','2026-12-31T06:01:17.236418+00:00','system','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f"}');
INSERT INTO "audit" VALUES(115,'rebuild.item_started','2026-12-31T06:01:17.236418+00:00','system','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f","number":0,"replaces":"1cfa6b54-3633-5c55-a50f-9a9e0bd52786","generationId":"0d6c2969-b722-593e-8c71-df37fc8d474a"}');
INSERT INTO "audit" VALUES(116,'version.reindex_requested','2026-12-31T06:01:17.236418+00:00','system','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","generationId":"0d6c2969-b722-593e-8c71-df37fc8d474a","lane":null}');
INSERT INTO "audit" VALUES(117,'version.reindexed','2026-12-31T06:01:17.416431+00:00','system','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","generationId":"0d6c2969-b722-593e-8c71-df37fc8d474a","chunks":2}');
INSERT INTO "audit" VALUES(118,'generation.retired','2026-12-31T06:01:17.416431+00:00','system','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","generationId":"1cfa6b54-3633-5c55-a50f-9a9e0bd52786"}');
INSERT INTO "audit" VALUES(119,'index.generation_written','2026-12-31T06:01:17.416431+00:00','system','index','4ecdbbf2-491d-46ec-9403-e0cf0e52805b',NULL,NULL,'{"generationId":"0d6c2969-b722-593e-8c71-df37fc8d474a","characters":22,"nextChunks":null}');
INSERT INTO "audit" VALUES(120,'rebuild.strand_finished','2026-12-31T06:01:17.416431+00:00','system','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f"}');
INSERT INTO "audit" VALUES(121,'rebuild.item_finished','2026-12-31T06:01:17.416431+00:00','system','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f","number":0,"documentId":"58476884-f1a9-4018-9d7a-4c910cd27a8a","versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","result":{"status":"INDEXED","skipReason":null,"failure":null,"chunks":2,"ocrApplied":false,"reviewVersionId":null},"next":null}');
INSERT INTO "audit" VALUES(122,'rebuild.item_started','2026-12-31T06:01:17.524925+00:00','system','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f","number":1,"replaces":"95017d3f-c2f4-5ab1-a499-b9594266c1c3","generationId":"8aa58187-8ca8-57fe-87d6-eed0e784a415"}');
INSERT INTO "audit" VALUES(123,'version.reindex_requested','2026-12-31T06:01:17.524925+00:00','system','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","generationId":"8aa58187-8ca8-57fe-87d6-eed0e784a415","lane":null}');
INSERT INTO "audit" VALUES(124,'generation.dropped','2026-12-31T06:01:17.637821+00:00','system','version','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"f764ea2d-e842-4b33-adfb-b09c001238b0","generationId":"1cfa6b54-3633-5c55-a50f-9a9e0bd52786"}');
INSERT INTO "audit" VALUES(125,'version.reindexed','2026-12-31T06:01:17.766352+00:00','system','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","generationId":"8aa58187-8ca8-57fe-87d6-eed0e784a415","chunks":2}');
INSERT INTO "audit" VALUES(126,'generation.retired','2026-12-31T06:01:17.766352+00:00','system','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","generationId":"95017d3f-c2f4-5ab1-a499-b9594266c1c3"}');
INSERT INTO "audit" VALUES(127,'index.generation_written','2026-12-31T06:01:17.766352+00:00','system','index','e68ddbcc-8a07-4f4e-9aa7-f0bec728053d',NULL,NULL,'{"generationId":"8aa58187-8ca8-57fe-87d6-eed0e784a415","characters":7,"nextChunks":null}');
INSERT INTO "audit" VALUES(128,'rebuild.strand_finished','2026-12-31T06:01:17.840655+00:00','system','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f"}');
INSERT INTO "audit" VALUES(129,'rebuild.item_finished','2026-12-31T06:01:17.840655+00:00','system','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f","number":1,"documentId":"58476884-f1a9-4018-9d7a-4c910cd27a8a","versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","result":{"status":"INDEXED","skipReason":null,"failure":null,"chunks":2,"ocrApplied":false,"reviewVersionId":null},"next":null}');
INSERT INTO "audit" VALUES(130,'generation.dropped','2026-12-31T06:01:17.887118+00:00','system','version','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',NULL,'{"versionId":"08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93","generationId":"95017d3f-c2f4-5ab1-a499-b9594266c1c3"}');
INSERT INTO "audit" VALUES(131,'rebuild.item_started','2026-12-31T06:01:17.939122+00:00','system','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f","number":2,"replaces":"90d5acc8-085e-537c-a7fc-c0457053bb66","generationId":"9ee1d53c-7262-5db3-991f-c614eedbd8d4"}');
INSERT INTO "audit" VALUES(132,'version.reindex_requested','2026-12-31T06:01:17.939122+00:00','system','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","generationId":"9ee1d53c-7262-5db3-991f-c614eedbd8d4","lane":null}');
INSERT INTO "audit" VALUES(133,'version.reindexed','2026-12-31T06:01:18.186178+00:00','system','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","generationId":"9ee1d53c-7262-5db3-991f-c614eedbd8d4","chunks":2}');
INSERT INTO "audit" VALUES(134,'generation.retired','2026-12-31T06:01:18.186178+00:00','system','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","generationId":"90d5acc8-085e-537c-a7fc-c0457053bb66"}');
INSERT INTO "audit" VALUES(135,'index.generation_written','2026-12-31T06:01:18.186178+00:00','system','index','5591f774-b1bf-4099-9b20-abb6b94c67ff',NULL,NULL,'{"generationId":"9ee1d53c-7262-5db3-991f-c614eedbd8d4","characters":16,"nextChunks":null}');
INSERT INTO "audit" VALUES(136,'generation.dropped','2026-12-31T06:01:18.310795+00:00','system','version','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',NULL,'{"versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","generationId":"90d5acc8-085e-537c-a7fc-c0457053bb66"}');
INSERT INTO "audit" VALUES(137,'rebuild.strand_finished','2026-12-31T06:01:19.041933+00:00','system','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f"}');
INSERT INTO "audit" VALUES(138,'rebuild.completed','2026-12-31T06:01:19.041933+00:00','system','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f"}');
INSERT INTO "audit" VALUES(139,'rebuild.item_finished','2026-12-31T06:01:19.041933+00:00','system','rebuild','283e3b12-505d-468a-a965-72f0585f6c6f',NULL,NULL,'{"runId":"283e3b12-505d-468a-a965-72f0585f6c6f","number":2,"documentId":"16c2ce70-32fb-4628-aeff-2d8cbd3fc3df","versionId":"01bf7193-3d2a-40a3-b6c3-1f020eebddc5","result":{"status":"INDEXED","skipReason":null,"failure":null,"chunks":2,"ocrApplied":true,"reviewVersionId":null},"next":null}');
INSERT INTO "audit" VALUES(140,'document.created','2026-12-31T06:01:27.915893+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','document','d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d','d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d',NULL,'{"details":{"title":{"owner":"da286cda-7510-4c64-aeb1-22c449e6831a","sealed":"evphumal2s6ZNgq1cbx6mqs/G8xBHGVLKJJxpSB66n7jli2d/wc="},"notes":{"owner":"d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d","sealed":"OnVN20qsPVbwjxUKx4Cz/AGg/qNVgWVAR+Fj/Q=="},"documentType":"other","link":null}}');
INSERT INTO "audit" VALUES(141,'version.added','2026-12-31T06:01:27.915893+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','da286cda-7510-4c64-aeb1-22c449e6831a','d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d',NULL,'{"versionId":"da286cda-7510-4c64-aeb1-22c449e6831a","number":1,"files":[{"fileId":"e3e3cdac-59af-4b42-84d3-45b45a666109","name":{"owner":"da286cda-7510-4c64-aeb1-22c449e6831a","sealed":"w9jUmKQh6Ba3hPYLMZwo3k7tECS4im8UIEVr6V+p5MbzR844XM8="},"sha256":{"owner":"da286cda-7510-4c64-aeb1-22c449e6831a","sealed":"c38WDKjAcipMoqUgoThMLAPaEzGFl3eMZv8Sl3oBDJSzSlOYvaaxpBVb0Zu8PKbaDiY8LyMnI60bcpAptLxNFfkAve37XNHmebCmdaNpez68W3f+oxEDtCRW0Xg="},"mediaType":"application/pdf","size":5234,"pages":1}],"lane":"interactive","activate":true,"expectation":null,"revises":null}');
INSERT INTO "audit" VALUES(142,'version.reading_requested','2026-12-31T06:01:27.915893+00:00','17592155-58dd-554d-8ad0-e437bb51d9bd','version','da286cda-7510-4c64-aeb1-22c449e6831a','d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d',NULL,'{"versionId":"da286cda-7510-4c64-aeb1-22c449e6831a","reading":1,"lane":"interactive"}');
INSERT INTO "audit" VALUES(143,'version.reading_started','2026-12-31T06:01:27.974605+00:00','system','version','da286cda-7510-4c64-aeb1-22c449e6831a','d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d',NULL,'{"versionId":"da286cda-7510-4c64-aeb1-22c449e6831a","reading":1}');
INSERT INTO "audit" VALUES(144,'version.extracted','2026-12-31T06:01:35.239281+00:00','system','version','da286cda-7510-4c64-aeb1-22c449e6831a','d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d',NULL,'{"versionId":"da286cda-7510-4c64-aeb1-22c449e6831a","reading":1,"ocrPages":{"e3e3cdac-59af-4b42-84d3-45b45a666109":[1]},"reused":{}}');
INSERT INTO "audit" VALUES(145,'page.judged','2026-12-31T06:01:35.239281+00:00','system','version','da286cda-7510-4c64-aeb1-22c449e6831a','d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d',NULL,'{"documentId":"d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d","versionId":"da286cda-7510-4c64-aeb1-22c449e6831a","fileId":"e3e3cdac-59af-4b42-84d3-45b45a666109","reading":1,"lane":"interactive","judgement":{"page":1,"verdict":"ocr","reasons":["no_text_layer"],"measures":{"characters":0.0,"letter_share":1.0,"word_likeness":1.0,"unmapped_characters":0.0,"invisible_characters":0.0,"image_share":0.999,"uncovered_letters":0.0,"inked":1.0}}}');
CREATE TABLE documents (
	id TEXT NOT NULL, 
	position BIGINT, 
	title TEXT, 
	folded TEXT, 
	notes TEXT, 
	document_type TEXT, 
	entity TEXT, 
	entity_type TEXT, 
	entity_id TEXT, 
	active_version_id TEXT, 
	uploader TEXT, 
	created_at TEXT, 
	relabel_due BIGINT, 
	erased BOOLEAN, 
	PRIMARY KEY (id)
);
INSERT INTO "documents" VALUES('58476884-f1a9-4018-9d7a-4c910cd27a8a',9,'Lease','lease','Signed','contract','852e4ece-3aea-3234-fed7-08433e94ab56','property_unit','2b','f764ea2d-e842-4b33-adfb-b09c001238b0','17592155-58dd-554d-8ad0-e437bb51d9bd','2026-12-31T06:00:54.664135+00:00',NULL,0);
INSERT INTO "documents" VALUES('16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',59,'Meter.pdf','meter.pdf','','other','852e4ece-3aea-3234-fed7-08433e94ab56','property_unit','2b','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','17592155-58dd-554d-8ad0-e437bb51d9bd','2026-12-31T06:01:06.392717+00:00',NULL,0);
INSERT INTO "documents" VALUES('f9f327bd-887c-46d0-9c3c-5033d5db826b',69,'Waiting.pdf','waiting.pdf','','other','852e4ece-3aea-3234-fed7-08433e94ab56','property_unit','2b',NULL,'17592155-58dd-554d-8ad0-e437bb51d9bd','2026-12-31T06:01:13.161220+00:00',NULL,0);
INSERT INTO "documents" VALUES('5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd',78,'Refused.pdf','refused.pdf','','other','852e4ece-3aea-3234-fed7-08433e94ab56','property_unit','2b',NULL,'17592155-58dd-554d-8ad0-e437bb51d9bd','2026-12-31T06:01:14.449921+00:00',NULL,0);
INSERT INTO "documents" VALUES('1690bdce-d7db-4246-aeb2-22326b89e36f',93,NULL,NULL,NULL,'other',NULL,NULL,NULL,NULL,'17592155-58dd-554d-8ad0-e437bb51d9bd','2026-12-31T06:01:16.325946+00:00',NULL,1);
INSERT INTO "documents" VALUES('d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d',140,'unread.pdf','unread.pdf','','other',NULL,NULL,NULL,NULL,'17592155-58dd-554d-8ad0-e437bb51d9bd','2026-12-31T06:01:27.915893+00:00',NULL,0);
CREATE TABLE entities (
	ref TEXT NOT NULL, 
	position BIGINT, 
	type TEXT, 
	id TEXT, 
	name TEXT, 
	folded TEXT, 
	parent TEXT, 
	parent_type TEXT, 
	parent_id TEXT, 
	PRIMARY KEY (ref)
);
INSERT INTO "entities" VALUES('2947675c-5d00-b85a-4dae-c7bec6dc6716',4,'property','elm','14 Elm Street','14 elm street
elm',NULL,NULL,NULL);
INSERT INTO "entities" VALUES('852e4ece-3aea-3234-fed7-08433e94ab56',5,'property_unit','2b','Wohnung 2B, Süd','wohnung 2b, sud
2b','2947675c-5d00-b85a-4dae-c7bec6dc6716','property','elm');
INSERT INTO "entities" VALUES('b27d2294-0137-302f-e1d9-5857c6e86e29',107,'maintenance_request','5c58a854-6dcb-4e19-a385-04e19ba325f0','The tap drips','the tap drips
5c58a854-6dcb-4e19-a385-04e19ba325f0','852e4ece-3aea-3234-fed7-08433e94ab56','property_unit','2b');
INSERT INTO "entities" VALUES('00463821-78c3-7b2d-f271-bc1c09b0dc19',110,'expense','cf128a2a-562f-4ed0-8920-0ed7a3575305','Expense','expense
cf128a2a-562f-4ed0-8920-0ed7a3575305','b27d2294-0137-302f-e1d9-5857c6e86e29','maintenance_request','5c58a854-6dcb-4e19-a385-04e19ba325f0');
CREATE TABLE expenses (
	id TEXT NOT NULL, 
	request_id TEXT, 
	position BIGINT, 
	amount TEXT, 
	description TEXT, 
	invoice_document_id TEXT, 
	created_at TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "expenses" VALUES('cf128a2a-562f-4ed0-8920-0ed7a3575305','5c58a854-6dcb-4e19-a385-04e19ba325f0',109,'88.20','','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df','2026-12-31T06:01:17.029532+00:00');
CREATE TABLE files (
	id TEXT NOT NULL, 
	version_id TEXT, 
	document_id TEXT, 
	file_id TEXT, 
	number INTEGER, 
	name TEXT, 
	folded TEXT, 
	sha256 TEXT, 
	media_type TEXT, 
	size BIGINT, 
	pages INTEGER, 
	PRIMARY KEY (id)
);
INSERT INTO "files" VALUES('ab6c9b9f-c672-4171-b737-8168764c1c2a:8635d510-72be-407e-84f3-172bc6154a8c','ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a','8635d510-72be-407e-84f3-172bc6154a8c',0,'lease.pdf','lease.pdf','b125231f170ed28fa30c9f3f0f1697d34f7aa98add3d14143d4e52845083534a','application/pdf',920,1);
INSERT INTO "files" VALUES('f764ea2d-e842-4b33-adfb-b09c001238b0:c517cb8f-3e2d-4e87-b31f-140442a2a354','f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a','c517cb8f-3e2d-4e87-b31f-140442a2a354',0,'lease.md','lease.md','09c1b10ceadd1e4bba8e33edddcd74fb20d7bce595fb5d34a7708341a255f254','text/markdown',22,1);
INSERT INTO "files" VALUES('08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93:06718695-912b-4a8a-984b-70858fe99f7c','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a','06718695-912b-4a8a-984b-70858fe99f7c',0,'lease.md','lease.md','efa1ce84c1b33ca971661ccdcce393d11b4a76e6c8a2314d64f8f68bcabaa357','text/markdown',7,1);
INSERT INTO "files" VALUES('01bf7193-3d2a-40a3-b6c3-1f020eebddc5:d1cd71df-8f7d-430e-aac3-50d9b22ec8ab','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df','d1cd71df-8f7d-430e-aac3-50d9b22ec8ab',0,'Meter.pdf','meter.pdf','0116265b6058f6b5ea82d890dbfd2d876cfecb63a785a59b43be0998d473174a','application/pdf',4515,1);
INSERT INTO "files" VALUES('4c492c35-7efe-4be1-a97e-be06dc00575f:5e28182c-a4c4-49fd-855f-ca6fe5a8f475','4c492c35-7efe-4be1-a97e-be06dc00575f','f9f327bd-887c-46d0-9c3c-5033d5db826b','5e28182c-a4c4-49fd-855f-ca6fe5a8f475',0,'Waiting.pdf','waiting.pdf','1bb6b59dfbb3e8c3c9af26203c22673d52fd69aecf8b02d7f52689bb277e1d08','application/pdf',4947,1);
INSERT INTO "files" VALUES('9286181a-8d75-4c2a-87ae-6cb25994a14c:661bca4b-b0b6-4efb-9f35-9656e3d46759','9286181a-8d75-4c2a-87ae-6cb25994a14c','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd','661bca4b-b0b6-4efb-9f35-9656e3d46759',0,'Refused.pdf','refused.pdf','67a018eb87f56c2e0ea32c08d44e4e42a96541efdbae4d6bff8db27d49211fd2','application/pdf',4801,1);
INSERT INTO "files" VALUES('da286cda-7510-4c64-aeb1-22c449e6831a:e3e3cdac-59af-4b42-84d3-45b45a666109','da286cda-7510-4c64-aeb1-22c449e6831a','d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d','e3e3cdac-59af-4b42-84d3-45b45a666109',0,'unread.pdf','unread.pdf','56a1a952259d48d1811696b263b079143e1fe28014cfa2c647778d82ded82c4b','application/pdf',5234,1);
CREATE TABLE generations (
	id TEXT NOT NULL, 
	document_id TEXT, 
	version_id TEXT, 
	position BIGINT, 
	chunks INTEGER, 
	next_chunks INTEGER, 
	characters INTEGER, 
	relabelled BOOLEAN, 
	PRIMARY KEY (id)
);
INSERT INTO "generations" VALUES('0d6c2969-b722-593e-8c71-df37fc8d474a','58476884-f1a9-4018-9d7a-4c910cd27a8a','f764ea2d-e842-4b33-adfb-b09c001238b0',116,2,NULL,22,NULL);
INSERT INTO "generations" VALUES('8aa58187-8ca8-57fe-87d6-eed0e784a415','58476884-f1a9-4018-9d7a-4c910cd27a8a','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93',123,2,NULL,7,NULL);
INSERT INTO "generations" VALUES('9ee1d53c-7262-5db3-991f-c614eedbd8d4','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df','01bf7193-3d2a-40a3-b6c3-1f020eebddc5',132,2,NULL,16,NULL);
CREATE TABLE maintenance_requests (
	id TEXT NOT NULL, 
	position BIGINT, 
	ref TEXT, 
	revision INTEGER, 
	status TEXT, 
	property_id TEXT, 
	unit_id TEXT, 
	reporting_party_id TEXT, 
	assigned_party_id TEXT, 
	category TEXT, 
	priority TEXT, 
	description TEXT, 
	estimated_cost TEXT, 
	final_cost TEXT, 
	currency TEXT, 
	primary_document_id TEXT, 
	times_reopened INTEGER, 
	created_by TEXT, 
	created_at TEXT, 
	closed_at TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "maintenance_requests" VALUES('5c58a854-6dcb-4e19-a385-04e19ba325f0',106,'b27d2294-0137-302f-e1d9-5857c6e86e29',3,'COMPLETED','elm','2b',NULL,NULL,NULL,'MEDIUM','The tap drips',NULL,NULL,'EUR',NULL,0,'17592155-58dd-554d-8ad0-e437bb51d9bd','2026-12-31T06:01:16.895070+00:00','2026-12-31T06:01:17.099028+00:00');
CREATE TABLE outdated_versions (
	id TEXT NOT NULL, 
	document_id TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE progress (
	position BIGINT NOT NULL
);
INSERT INTO "progress" VALUES(145);
CREATE TABLE rebuild_items (
	id TEXT NOT NULL, 
	run_id TEXT, 
	number BIGINT, 
	document_id TEXT, 
	version_id TEXT, 
	status TEXT, 
	skip_reason TEXT, 
	ocr_applied BOOLEAN, 
	chunks INTEGER, 
	review_version_id TEXT, 
	started_at TEXT, 
	finished_at TEXT, 
	error_part TEXT, 
	error_code TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "rebuild_items" VALUES('283e3b12-505d-468a-a965-72f0585f6c6f:0','283e3b12-505d-468a-a965-72f0585f6c6f',0,'58476884-f1a9-4018-9d7a-4c910cd27a8a','f764ea2d-e842-4b33-adfb-b09c001238b0','INDEXED',NULL,0,2,NULL,'2026-12-31T06:01:17.236418+00:00','2026-12-31T06:01:17.416431+00:00',NULL,NULL);
INSERT INTO "rebuild_items" VALUES('283e3b12-505d-468a-a965-72f0585f6c6f:1','283e3b12-505d-468a-a965-72f0585f6c6f',1,'58476884-f1a9-4018-9d7a-4c910cd27a8a','08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','INDEXED',NULL,0,2,NULL,'2026-12-31T06:01:17.524925+00:00','2026-12-31T06:01:17.840655+00:00',NULL,NULL);
INSERT INTO "rebuild_items" VALUES('283e3b12-505d-468a-a965-72f0585f6c6f:2','283e3b12-505d-468a-a965-72f0585f6c6f',2,'16c2ce70-32fb-4628-aeff-2d8cbd3fc3df','01bf7193-3d2a-40a3-b6c3-1f020eebddc5','INDEXED',NULL,1,2,NULL,'2026-12-31T06:01:17.939122+00:00','2026-12-31T06:01:19.041933+00:00',NULL,NULL);
INSERT INTO "rebuild_items" VALUES('283e3b12-505d-468a-a965-72f0585f6c6f:3','283e3b12-505d-468a-a965-72f0585f6c6f',3,'f9f327bd-887c-46d0-9c3c-5033d5db826b','4c492c35-7efe-4be1-a97e-be06dc00575f','SKIPPED','no_trusted_text',NULL,NULL,NULL,NULL,'2026-12-31T06:01:17.165943+00:00',NULL,NULL);
INSERT INTO "rebuild_items" VALUES('283e3b12-505d-468a-a965-72f0585f6c6f:4','283e3b12-505d-468a-a965-72f0585f6c6f',4,'5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd','9286181a-8d75-4c2a-87ae-6cb25994a14c','SKIPPED','no_trusted_text',NULL,NULL,NULL,NULL,'2026-12-31T06:01:17.165943+00:00',NULL,NULL);
CREATE TABLE rebuild_runs (
	id TEXT NOT NULL, 
	position BIGINT, 
	state TEXT, 
	options TEXT, 
	sealed_entity_id TEXT, 
	retry_of TEXT, 
	started_by TEXT, 
	cancelled_by TEXT, 
	created_at TEXT, 
	started_at TEXT, 
	finished_at TEXT, 
	total INTEGER, 
	over_limit INTEGER, 
	"indexed" INTEGER, 
	skipped INTEGER, 
	skipped_at_once INTEGER, 
	ocr_failures INTEGER, 
	indexing_failures INTEGER, 
	error_code TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "rebuild_runs" VALUES('283e3b12-505d-468a-a965-72f0585f6c6f',112,'COMPLETED','{"mode":"full_rebuild","scope":"all","entityType":null,"entityId":null,"documentId":null,"deleteBeforeReindex":false,"forceOcr":false,"maxDocuments":100000}',NULL,NULL,'17592155-58dd-554d-8ad0-e437bb51d9bd',NULL,'2026-12-31T06:01:17.165943+00:00','2026-12-31T06:01:17.236418+00:00','2026-12-31T06:01:19.041933+00:00',5,0,3,2,2,0,0,NULL);
CREATE TABLE tokens (
	id TEXT NOT NULL, 
	user_id TEXT, 
	label TEXT, 
	created_at TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "tokens" VALUES('6a82ec5d-faf5-9849-7d98-91b8f4bafb96','17592155-58dd-554d-8ad0-e437bb51d9bd','DEEDBOOK_ADMIN_TOKEN','2026-12-31T06:00:45.231789+00:00');
INSERT INTO "tokens" VALUES('8dabf52a-f828-492f-86ee-ef11883acd6b','3b8e9046-f36f-4564-8d9e-c9618bc41c1a','Token','2026-12-31T06:00:49.126456+00:00');
CREATE TABLE users (
	id TEXT NOT NULL, 
	position BIGINT, 
	name TEXT, 
	role TEXT, 
	scopes TEXT, 
	has_password BOOLEAN, 
	created_at TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "users" VALUES('17592155-58dd-554d-8ad0-e437bb51d9bd',2,'admin','admin','{}',0,'2026-12-31T06:00:45.231789+00:00');
INSERT INTO "users" VALUES('3b8e9046-f36f-4564-8d9e-c9618bc41c1a',6,'reviewer','reviewer','{"2947675c-5d00-b85a-4dae-c7bec6dc6716": {"type": "property", "id": "elm"}}',1,'2026-12-31T06:00:49.008421+00:00');
CREATE TABLE versions (
	id TEXT NOT NULL, 
	document_id TEXT, 
	position BIGINT, 
	number INTEGER, 
	state TEXT, 
	phase TEXT, 
	lane TEXT, 
	completed_pages INTEGER, 
	total_pages INTEGER, 
	flags INTEGER, 
	error_code TEXT, 
	error_detail TEXT, 
	hold TEXT, 
	candidate TEXT, 
	text TEXT, 
	revises TEXT, 
	artifacts TEXT, 
	uploader TEXT, 
	reviewer TEXT, 
	created_at TEXT, 
	state_since TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "versions" VALUES('ab6c9b9f-c672-4171-b737-8168764c1c2a','58476884-f1a9-4018-9d7a-4c910cd27a8a',10,1,'superseded',NULL,'interactive',1,1,0,NULL,NULL,NULL,NULL,'d2c01f3a75eecd3ffcb045131a9752ac22c5f15aef0248d329ac540370a99c3c',NULL,'present','17592155-58dd-554d-8ad0-e437bb51d9bd',NULL,'2026-12-31T06:00:54.664135+00:00','2026-12-31T06:01:04.647653+00:00');
INSERT INTO "versions" VALUES('f764ea2d-e842-4b33-adfb-b09c001238b0','58476884-f1a9-4018-9d7a-4c910cd27a8a',21,2,'active',NULL,'interactive',1,1,0,NULL,NULL,NULL,NULL,'cebe3de8c4b0676d2da37e88f4f9cc75898d85eb06c092c0999ec6c375abe9f4',NULL,'present','17592155-58dd-554d-8ad0-e437bb51d9bd',NULL,'2026-12-31T06:01:03.606897+00:00','2026-12-31T06:01:04.647653+00:00');
INSERT INTO "versions" VALUES('08cd9dbb-8ba2-4b7b-ba1b-07e2d650be93','58476884-f1a9-4018-9d7a-4c910cd27a8a',34,3,'ready',NULL,'interactive',1,1,0,NULL,NULL,'not_requested',NULL,'ba15cef0799d9abf3171dd9e41ba5146fe48d6cb3d7cd97bcce816337186c4c3',NULL,'present','17592155-58dd-554d-8ad0-e437bb51d9bd',NULL,'2026-12-31T06:01:04.964020+00:00','2026-12-31T06:01:05.362914+00:00');
INSERT INTO "versions" VALUES('4e47f55b-25a1-4b71-9dde-83a2bb98ea0a','58476884-f1a9-4018-9d7a-4c910cd27a8a',44,4,'purged',NULL,'interactive',1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,'retention_deleted','17592155-58dd-554d-8ad0-e437bb51d9bd',NULL,'2026-12-31T06:01:05.589925+00:00','2026-12-31T06:01:06.360856+00:00');
INSERT INTO "versions" VALUES('01bf7193-3d2a-40a3-b6c3-1f020eebddc5','16c2ce70-32fb-4628-aeff-2d8cbd3fc3df',60,1,'active',NULL,'interactive',1,1,0,NULL,NULL,NULL,'4b8f98943c68d5e7d70f5baae24ff27c6924a5d37972e043a0fb8ee6ea233ccf','fdaed11452e015c06c89c4196a13776c86887977324529254222fb3b7e296ced',NULL,'present','17592155-58dd-554d-8ad0-e437bb51d9bd','3b8e9046-f36f-4564-8d9e-c9618bc41c1a','2026-12-31T06:01:06.392717+00:00','2026-12-31T06:01:16.086307+00:00');
INSERT INTO "versions" VALUES('4c492c35-7efe-4be1-a97e-be06dc00575f','f9f327bd-887c-46d0-9c3c-5033d5db826b',70,1,'review_required',NULL,'interactive',1,1,0,NULL,NULL,NULL,'cd189733d26f2cc2e8307cc8f7605aed103aa63fb0b76b2435e6244aabdbb84c',NULL,NULL,'present','17592155-58dd-554d-8ad0-e437bb51d9bd',NULL,'2026-12-31T06:01:13.161220+00:00','2026-12-31T06:01:14.229225+00:00');
INSERT INTO "versions" VALUES('9286181a-8d75-4c2a-87ae-6cb25994a14c','5e92f9ca-245c-43e1-b77b-faf6a3c1d9bd',79,1,'rejected',NULL,'interactive',1,1,0,'REVIEW_REJECTED','Upside down',NULL,'c714e47517538d89593c0ee621a30ee736e095ea1470a2bf813cd9ece2d5cd81',NULL,NULL,'present','17592155-58dd-554d-8ad0-e437bb51d9bd','3b8e9046-f36f-4564-8d9e-c9618bc41c1a','2026-12-31T06:01:14.449921+00:00','2026-12-31T06:01:16.221948+00:00');
INSERT INTO "versions" VALUES('da286cda-7510-4c64-aeb1-22c449e6831a','d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d',141,1,'indexing','ocr','interactive',0,1,0,NULL,NULL,NULL,NULL,NULL,NULL,'present','17592155-58dd-554d-8ad0-e437bb51d9bd',NULL,'2026-12-31T06:01:27.915893+00:00','2026-12-31T06:01:27.974605+00:00');
CREATE TABLE work (
	"key" TEXT NOT NULL, 
	queue TEXT, 
	lane TEXT, 
	position BIGINT, 
	document_id TEXT, 
	version_id TEXT, 
	since TEXT, 
	message TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "work" VALUES('ocr:38f34a69-c1ab-5e9d-8f4c-484fb0b0be63','ocr','interactive',145,'d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d','da286cda-7510-4c64-aeb1-22c449e6831a','2026-12-31T06:01:35.239281+00:00','{"kind":"ocr","subject":"38f34a69-c1ab-5e9d-8f4c-484fb0b0be63","documentId":"d9ff31b9-78b2-49e0-b8ad-8ca9d0e0d62d","versionId":"da286cda-7510-4c64-aeb1-22c449e6831a","reading":1,"lane":"interactive","position":145}');
CREATE INDEX ix_entities_parent ON entities (parent);
CREATE INDEX ix_entities_position ON entities (position);
CREATE INDEX ix_tokens_user_id ON tokens (user_id);
CREATE INDEX ix_generations_version_id ON generations (version_id);
CREATE INDEX ix_generations_document_id ON generations (document_id);
CREATE INDEX ix_outdated_versions_document_id ON outdated_versions (document_id);
CREATE INDEX ix_documents_position ON documents (position);
CREATE INDEX ix_documents_relabel_due ON documents (relabel_due);
CREATE INDEX ix_documents_entity ON documents (entity);
CREATE INDEX ix_audit_entity ON audit (entity);
CREATE INDEX ix_audit_document_id ON audit (document_id);
CREATE INDEX ix_audit_type ON audit (type, position);
CREATE INDEX ix_versions_document_id ON versions (document_id);
CREATE INDEX ix_versions_state ON versions (state, position);
CREATE INDEX ix_versions_position ON versions (position);
CREATE INDEX ix_files_version_id ON files (version_id);
CREATE INDEX ix_files_document_id ON files (document_id);
CREATE INDEX ix_work_version_id ON work (version_id);
CREATE INDEX ix_work_document_id ON work (document_id);
CREATE INDEX ix_work_order ON work (queue, lane, position);
CREATE INDEX ix_maintenance_requests_position ON maintenance_requests (position);
CREATE INDEX ix_expenses_request_id ON expenses (request_id);
CREATE INDEX ix_rebuild_runs_position ON rebuild_runs (position);
CREATE INDEX ix_rebuild_items_order ON rebuild_items (run_id, number);
COMMIT;
