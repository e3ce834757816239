BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE alerts (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	order_id TEXT, 
	message TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	resolved_at TEXT, 
	CONSTRAINT pk_alerts PRIMARY KEY (id), 
	CONSTRAINT uq_alerts_subject_kind UNIQUE (subject, kind)
);
INSERT INTO "alerts" VALUES('alert_6643c3366610c0a66af954e','needs_review','ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b','ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b','It was paid after its hold ended, and LAST is 1 short.','2027-01-04T22:46:23.047443+00:00',NULL);
INSERT INTO "alerts" VALUES('alert_6643c3367c949eb28faaa38','dispute','du_9b840d8f1b6d2616309a2afcc943','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','£48.60 is disputed. The cardholder says they did not make this payment. Answer it in Stripe''s dashboard.','2027-01-04T22:56:23.047443+00:00',NULL);
INSERT INTO "alerts" VALUES('alert_6643c3367d9d6ab021fe1d9','refund_failed','op_6643c33671cdcd6907dab83','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','A refund of £48.00 failed and is still owed. The shopper''s card has expired or was canceled.','2027-01-04T22:56:23.047443+00:00',NULL);
CREATE TABLE api_keys (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	ends_with TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	CONSTRAINT pk_api_keys PRIMARY KEY (id), 
	CONSTRAINT uq_api_keys_hash UNIQUE (hash)
);
INSERT INTO "api_keys" VALUES('key_6643c336473399659e8c511','Warehouse','admin','12d7','2027-01-04T10:46:23.047443+00:00','c38f8bec5b96dd025b2e1b3c3db7e05edd588f5bc62d4c17ce3b8bdde0652daf');
CREATE TABLE cart_reminders (
	cart_id TEXT NOT NULL, 
	recipient TEXT NOT NULL, 
	at TEXT NOT NULL, 
	CONSTRAINT pk_cart_reminders PRIMARY KEY (cart_id)
);
CREATE TABLE carts (
	id TEXT NOT NULL, 
	customer_id TEXT, 
	currency TEXT NOT NULL, 
	open_checkouts TEXT NOT NULL, 
	active_at TEXT NOT NULL, 
	email TEXT, 
	contents TEXT NOT NULL, 
	CONSTRAINT pk_carts PRIMARY KEY (id)
);
INSERT INTO "carts" VALUES('cart_6643c336479cb832f72fd9bd25566db30ab74dd18df36',NULL,'GBP','[]','2027-01-04T22:40:00.000000+00:00','shopper@example.com','{"email":"shopper@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"shipping_place":{"country":"GB","region":"","postal_code":"SW1A1AA","city":"LONDON"},"shipping_method":"post"}');
INSERT INTO "carts" VALUES('cart_6643c33662caa5c33c196a85829172d1b67b5ca076136',NULL,'GBP','[]','2027-01-04T22:40:00.000000+00:00','other@example.com','{"email":"other@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"shipping_place":{"country":"GB","region":"","postal_code":"SW1A1AA","city":"LONDON"},"shipping_method":"post"}');
INSERT INTO "carts" VALUES('cart_6643c33666739de457146e19e4a7edf67050ef787931f',NULL,'GBP','[]','2027-01-04T22:40:00.000000+00:00','exchange@example.com','{"email":"exchange@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"shipping_place":{"country":"GB","region":"","postal_code":"SW1A1AA","city":"LONDON"},"shipping_method":"post"}');
INSERT INTO "carts" VALUES('cart_6643c3366d9dff341b31f296eb4262561270442ba16a9',NULL,'GBP','[]','2027-01-04T22:40:00.000000+00:00','refund@example.com','{"email":"refund@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"shipping_place":{"country":"GB","region":"","postal_code":"SW1A1AA","city":"LONDON"},"shipping_method":"post"}');
INSERT INTO "carts" VALUES('cart_6643c336733ca1e7c86cc9d072c3e8b375ae42d63d85d',NULL,'GBP','[]','2027-01-04T22:40:00.000000+00:00','dispute@example.com','{"email":"dispute@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"shipping_place":{"country":"GB","region":"","postal_code":"SW1A1AA","city":"LONDON"},"shipping_method":"post"}');
INSERT INTO "carts" VALUES('cart_6643c3369be0f72fc25e3e1368cdb3e3709833e89116f','cus_6643c3369b5c5158d75dbf1','GBP','[]','2027-01-04T22:50:00.000000+00:00','customer@example.com','{"lines":[["line_b751f4675466","INK","Mug",1,1800,"2027-01-04T22:56:23.047443Z"]],"email":"customer@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"shipping_place":{"country":"GB","region":"","postal_code":"SW1A1AA","city":"LONDON"},"shipping_method":"post"}');
INSERT INTO "carts" VALUES('cart_6643c3369fc6a5229550bef32cdf6f8ced4dc89022349',NULL,'GBP','[]','2027-01-04T22:50:00.000000+00:00','guest@example.com','{"email":"guest@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"shipping_place":{"country":"GB","region":"","postal_code":"SW1A1AA","city":"LONDON"},"shipping_method":"post"}');
INSERT INTO "carts" VALUES('cart_6643c336a45f568e4345be44c3948b0c6cdb562ef6a73',NULL,'GBP','["chk_6643c336a4cde4a1bb1efd7b2a6f7c343bd58af9b1f16"]','2027-01-04T22:50:00.000000+00:00','paying@example.com','{"lines":[["line_c0a1a42193ca","SAGE","Mug",1,1800,"2027-01-04T22:57:23.047443Z"]],"codes":["TEN"],"email":"paying@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"shipping_place":{"country":"GB","region":"","postal_code":"SW1A1AA","city":"LONDON"},"shipping_method":"post"}');
INSERT INTO "carts" VALUES('cart_6643c336ab9559f459fcd06a35e2cc46663782448e108',NULL,'GBP','[]','2027-01-04T22:50:00.000000+00:00','newest@example.com','{"email":"newest@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"shipping_place":{"country":"GB","region":"","postal_code":"SW1A1AA","city":"LONDON"},"shipping_method":"post"}');
CREATE TABLE checkouts (
	id TEXT NOT NULL, 
	cart_id TEXT NOT NULL, 
	customer_id TEXT, 
	client TEXT, 
	email TEXT NOT NULL, 
	state TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	expires_at TEXT NOT NULL, 
	ended_at TEXT, 
	check_at TEXT, 
	order_id TEXT, 
	session_id TEXT, 
	payment_url TEXT, 
	subtotal BIGINT NOT NULL, 
	discount BIGINT NOT NULL, 
	shipping BIGINT NOT NULL, 
	tax_added BIGINT NOT NULL, 
	tax_included BIGINT NOT NULL, 
	total BIGINT NOT NULL, 
	request TEXT, 
	claims TEXT NOT NULL, 
	contact TEXT NOT NULL, 
	terms TEXT NOT NULL, 
	CONSTRAINT pk_checkouts PRIMARY KEY (id), 
	CONSTRAINT ck_checkouts_totals_add_up CHECK (subtotal - discount + shipping + tax_added = total AND total >= 0)
);
INSERT INTO "checkouts" VALUES('chk_6643c3364943bb2c0c5c7ab14f1351a984ae6290abc98','cart_6643c336479cb832f72fd9bd25566db30ab74dd18df36',NULL,NULL,'shopper@example.com','completed','2027-01-04T10:46:23.047443+00:00','2027-01-04T11:24:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL,'ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b','cs_test_02b2248faa0bf5f2c012f5243e13','http://127.0.0.1:38319/pay/cs_test_02b2248faa0bf5f2c012f5243e13',1000,0,450,290,0,1740,'{"success_url":"http://127.0.0.1:25994/cart/success?checkout=chk_6643c3364943bb2c0c5c7ab14f1351a984ae6290abc98","cancel_url":"http://127.0.0.1:25994/cart","expires_at":"2027-01-04T11:19:23.047443Z","capture_later":true}','{"stock":[["LAST","main",1,true]],"sources":["main"],"backorderable":[],"promotions":{}}','{"email":"shopper@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"LAST","title":"Product LAST","options":{},"image":null,"quantity":1,"unit_price":1000,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":1000,"discount":0,"tax":200,"total":1200}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":290,"shares":{"LAST":200},"shipping_share":90,"code":null,"percent":"20","taxable":1450,"included":false}],"totals":{"subtotal":1000,"discount":0,"shipping":450,"tax_added":290,"tax_included":0,"total":1740},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "checkouts" VALUES('chk_6643c33663265f74eb0df42275641cc0afb9755d483e6','cart_6643c33662caa5c33c196a85829172d1b67b5ca076136',NULL,NULL,'other@example.com','completed','2027-01-04T22:46:23.047443+00:00','2027-01-04T23:24:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL,'ord_6643c336632b2234d034cf4d400a6d43a4e0a742388b9',NULL,NULL,1000,0,450,290,0,1740,NULL,'{"stock":[["LAST","main",1,true]],"sources":["main"],"backorderable":[],"promotions":{}}','{"email":"other@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"LAST","title":"Product LAST","options":{},"image":null,"quantity":1,"unit_price":1000,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":1000,"discount":0,"tax":200,"total":1200}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":290,"shares":{"LAST":200},"shipping_share":90,"code":null,"percent":"20","taxable":1450,"included":false}],"totals":{"subtotal":1000,"discount":0,"shipping":450,"tax_added":290,"tax_included":0,"total":1740},"declined":{}},"payment_method":"manual","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "checkouts" VALUES('chk_6643c336676716789c6eb4a861ed20777dcb1d6150de7','cart_6643c33666739de457146e19e4a7edf67050ef787931f',NULL,NULL,'exchange@example.com','completed','2027-01-04T22:46:23.047443+00:00','2027-01-04T23:24:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','cs_test_26e72fd82d3cde2d49a33e29d99a','http://127.0.0.1:38319/pay/cs_test_26e72fd82d3cde2d49a33e29d99a',7600,760,450,1458,0,8748,'{"success_url":"http://127.0.0.1:25994/cart/success?checkout=chk_6643c336676716789c6eb4a861ed20777dcb1d6150de7","cancel_url":"http://127.0.0.1:25994/cart","expires_at":"2027-01-04T23:19:23.047443Z","capture_later":true}','{"stock":[["SAGE","main",2,true],["BOWL","main",1,true]],"sources":["main"],"backorderable":[],"promotions":{"promo_6643c3363fbb732f7855a4f":"TEN"}}','{"email":"exchange@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"SAGE","title":"Mug","options":{"Color":"Sage"},"image":"/media/abc8f9fce4781ee9ec09c322.webp","quantity":2,"unit_price":1800,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":3600,"discount":360,"tax":648,"total":3888},{"sku":"BOWL","title":"Bowl “Zoë”","options":{},"image":null,"quantity":1,"unit_price":4000,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":4000,"discount":400,"tax":720,"total":4320}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"cart_discounts","rule":"promo_6643c3363fbb732f7855a4f","label":"TEN","scope":"cart","amount":-760,"shares":{"SAGE":-360,"BOWL":-400},"shipping_share":0,"code":"TEN","percent":null,"taxable":null,"included":false},{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":1458,"shares":{"SAGE":648,"BOWL":720},"shipping_share":90,"code":null,"percent":"20","taxable":7290,"included":false}],"totals":{"subtotal":7600,"discount":760,"shipping":450,"tax_added":1458,"tax_included":0,"total":8748},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "checkouts" VALUES('chk_6643c3366dec9616187255750b6bc2325dd296dc19b4f','cart_6643c3366d9dff341b31f296eb4262561270442ba16a9',NULL,NULL,'refund@example.com','completed','2027-01-04T22:46:23.047443+00:00','2027-01-04T23:24:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL,'ord_6643c3366f5801352513da588397a7f82ce0889522cb5','cs_test_83f012d1ddc6dbb88e81720fecb2','http://127.0.0.1:38319/pay/cs_test_83f012d1ddc6dbb88e81720fecb2',12000,0,450,2490,0,14940,'{"success_url":"http://127.0.0.1:25994/cart/success?checkout=chk_6643c3366dec9616187255750b6bc2325dd296dc19b4f","cancel_url":"http://127.0.0.1:25994/cart","expires_at":"2027-01-04T23:19:23.047443Z","capture_later":true}','{"stock":[["BOWL","main",3,true]],"sources":["main"],"backorderable":[],"promotions":{}}','{"email":"refund@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"BOWL","title":"Bowl “Zoë”","options":{},"image":null,"quantity":3,"unit_price":4000,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":12000,"discount":0,"tax":2400,"total":14400}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":2490,"shares":{"BOWL":2400},"shipping_share":90,"code":null,"percent":"20","taxable":12450,"included":false}],"totals":{"subtotal":12000,"discount":0,"shipping":450,"tax_added":2490,"tax_included":0,"total":14940},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "checkouts" VALUES('chk_6643c336738a062a016e754b82256bd9b63a984144f5a','cart_6643c336733ca1e7c86cc9d072c3e8b375ae42d63d85d',NULL,NULL,'dispute@example.com','completed','2027-01-04T22:46:23.047443+00:00','2027-01-04T23:24:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL,'ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','cs_test_e99066ac74e441337e9e3d4ec3c8','http://127.0.0.1:38319/pay/cs_test_e99066ac74e441337e9e3d4ec3c8',3600,0,450,810,0,4860,'{"success_url":"http://127.0.0.1:25994/cart/success?checkout=chk_6643c336738a062a016e754b82256bd9b63a984144f5a","cancel_url":"http://127.0.0.1:25994/cart","expires_at":"2027-01-04T23:19:23.047443Z","capture_later":true}','{"stock":[["INK","main",2,true]],"sources":["main"],"backorderable":[],"promotions":{}}','{"email":"dispute@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"INK","title":"Mug","options":{"Color":"Ink"},"image":"/media/abc8f9fce4781ee9ec09c322.webp","quantity":2,"unit_price":1800,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":3600,"discount":0,"tax":720,"total":4320}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":810,"shares":{"INK":720},"shipping_share":90,"code":null,"percent":"20","taxable":4050,"included":false}],"totals":{"subtotal":3600,"discount":0,"shipping":450,"tax_added":810,"tax_included":0,"total":4860},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "checkouts" VALUES('chk_6643c3369cd7b9bb69db49ef6f2e06d0d4acd97b0af95','cart_6643c3369be0f72fc25e3e1368cdb3e3709833e89116f','cus_6643c3369b5c5158d75dbf1',NULL,'customer@example.com','completed','2027-01-04T22:56:23.047443+00:00','2027-01-04T23:34:23.047443+00:00','2027-01-04T22:56:23.047443+00:00',NULL,'ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13','cs_test_7e6ab3dc67e91dde308cd0a0481b','http://127.0.0.1:38319/pay/cs_test_7e6ab3dc67e91dde308cd0a0481b',9800,0,450,2050,0,12300,'{"success_url":"http://127.0.0.1:25994/cart/success?checkout=chk_6643c3369cd7b9bb69db49ef6f2e06d0d4acd97b0af95","cancel_url":"http://127.0.0.1:25994/cart","expires_at":"2027-01-04T23:29:23.047443Z","capture_later":true}','{"stock":[["SAGE","main",1,true],["BOWL","main",2,true]],"sources":["main"],"backorderable":[],"promotions":{}}','{"email":"customer@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"SAGE","title":"Mug","options":{"Color":"Sage"},"image":"/media/abc8f9fce4781ee9ec09c322.webp","quantity":1,"unit_price":1800,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":1800,"discount":0,"tax":360,"total":2160},{"sku":"BOWL","title":"Bowl “Zoë”","options":{},"image":null,"quantity":2,"unit_price":4000,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":8000,"discount":0,"tax":1600,"total":9600}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":2050,"shares":{"SAGE":360,"BOWL":1600},"shipping_share":90,"code":null,"percent":"20","taxable":10250,"included":false}],"totals":{"subtotal":9800,"discount":0,"shipping":450,"tax_added":2050,"tax_included":0,"total":12300},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "checkouts" VALUES('chk_6643c336a00197176602e08cb7fb5ce8493c21b25c6fd','cart_6643c3369fc6a5229550bef32cdf6f8ced4dc89022349',NULL,NULL,'guest@example.com','completed','2027-01-04T22:56:23.047443+00:00','2027-01-04T23:34:23.047443+00:00','2027-01-04T22:56:23.047443+00:00',NULL,'ord_6643c336a005a3a3f6ca36d1ce118ec0d0a0c76e35d99',NULL,NULL,1800,0,450,450,0,2700,NULL,'{"stock":[["INK","main",1,true]],"sources":["main"],"backorderable":[],"promotions":{}}','{"email":"guest@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"INK","title":"Mug","options":{"Color":"Ink"},"image":"/media/abc8f9fce4781ee9ec09c322.webp","quantity":1,"unit_price":1800,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":1800,"discount":0,"tax":360,"total":2160}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":450,"shares":{"INK":360},"shipping_share":90,"code":null,"percent":"20","taxable":2250,"included":false}],"totals":{"subtotal":1800,"discount":0,"shipping":450,"tax_added":450,"tax_included":0,"total":2700},"declined":{}},"payment_method":"manual","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "checkouts" VALUES('chk_6643c336a4cde4a1bb1efd7b2a6f7c343bd58af9b1f16','cart_6643c336a45f568e4345be44c3948b0c6cdb562ef6a73',NULL,NULL,'paying@example.com','open','2027-01-04T22:57:23.047443+00:00','2027-01-04T23:35:23.047443+00:00',NULL,'2027-01-04T23:35:23.047443+00:00',NULL,'cs_test_b16e8871182d71b60e321cdaaba2','http://127.0.0.1:38319/pay/cs_test_b16e8871182d71b60e321cdaaba2',1800,180,450,414,0,2484,'{"success_url":"http://127.0.0.1:25994/cart/success?checkout=chk_6643c336a4cde4a1bb1efd7b2a6f7c343bd58af9b1f16","cancel_url":"http://127.0.0.1:25994/cart","expires_at":"2027-01-04T23:30:23.047443Z","capture_later":true}','{"stock":[["SAGE","main",1,true]],"sources":["main"],"backorderable":[],"promotions":{"promo_6643c3363fbb732f7855a4f":"TEN"}}','{"email":"paying@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"SAGE","title":"Mug","options":{"Color":"Sage"},"image":"/media/abc8f9fce4781ee9ec09c322.webp","quantity":1,"unit_price":1800,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":1800,"discount":180,"tax":324,"total":1944}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"cart_discounts","rule":"promo_6643c3363fbb732f7855a4f","label":"TEN","scope":"cart","amount":-180,"shares":{"SAGE":-180},"shipping_share":0,"code":"TEN","percent":null,"taxable":null,"included":false},{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":414,"shares":{"SAGE":324},"shipping_share":90,"code":null,"percent":"20","taxable":2070,"included":false}],"totals":{"subtotal":1800,"discount":180,"shipping":450,"tax_added":414,"tax_included":0,"total":2484},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "checkouts" VALUES('chk_6643c336abd8cb7044549fbe9cbd7a4fbb8ad707fcdcb','cart_6643c336ab9559f459fcd06a35e2cc46663782448e108',NULL,NULL,'newest@example.com','completed','2027-01-04T22:57:23.047443+00:00','2027-01-04T23:35:23.047443+00:00','2027-01-04T22:57:23.047443+00:00',NULL,'ord_6643c336ad6321a6302ce02f51b52911ebfc3be93a28e','cs_test_251e43340e2437b516782d4cf675','http://127.0.0.1:38319/pay/cs_test_251e43340e2437b516782d4cf675',4000,0,450,890,0,5340,'{"success_url":"http://127.0.0.1:25994/cart/success?checkout=chk_6643c336abd8cb7044549fbe9cbd7a4fbb8ad707fcdcb","cancel_url":"http://127.0.0.1:25994/cart","expires_at":"2027-01-04T23:30:23.047443Z","capture_later":true}','{"stock":[["BOWL","main",1,true]],"sources":["main"],"backorderable":[],"promotions":{}}','{"email":"newest@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"BOWL","title":"Bowl “Zoë”","options":{},"image":null,"quantity":1,"unit_price":4000,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":4000,"discount":0,"tax":800,"total":4800}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":890,"shares":{"BOWL":800},"shipping_share":90,"code":null,"percent":"20","taxable":4450,"included":false}],"totals":{"subtotal":4000,"discount":0,"shipping":450,"tax_added":890,"tax_included":0,"total":5340},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
CREATE TABLE collections (
	slug TEXT NOT NULL, 
	title TEXT NOT NULL, 
	description TEXT NOT NULL, 
	CONSTRAINT pk_collections PRIMARY KEY (slug)
);
INSERT INTO "collections" VALUES('table','Table','');
CREATE TABLE credits (
	id TEXT NOT NULL, 
	order_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	lines TEXT NOT NULL, 
	shipping BIGINT NOT NULL, 
	goodwill BIGINT NOT NULL, 
	amount BIGINT NOT NULL, 
	paid_out BIGINT NOT NULL, 
	reason TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	CONSTRAINT pk_credits PRIMARY KEY (id), 
	CONSTRAINT ck_credits_paid_out_within_amount CHECK (paid_out >= 0 AND paid_out <= amount), 
	CONSTRAINT fk_credits_order_id FOREIGN KEY(order_id) REFERENCES orders (id)
);
INSERT INTO "credits" VALUES('ref_6643c33671b2f33a6e9b895','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','return','[{"sku":"BOWL","quantity":1,"amount":4800,"tax":800,"credited_before":0}]',0,0,4800,4800,'Return ret_6643c33670c47c98c88173d','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "credits" VALUES('ref_6643c33694d572887f44896','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','return','[{"sku":"INK","quantity":1,"amount":2160,"tax":360,"credited_before":0}]',0,0,2160,2160,'Return ret_6643c33693f959e400d43b1','2027-01-04T22:56:23.047443+00:00');
INSERT INTO "credits" VALUES('ref_6643c3369f1b9c1751cb0f0','ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13','cancellation','[{"sku":"BOWL","quantity":1,"amount":4800,"tax":800,"credited_before":0}]',0,0,4800,0,'Ordered twice','2027-01-04T22:56:23.047443+00:00');
CREATE TABLE customer_tokens (
	hash TEXT NOT NULL, 
	customer_id TEXT NOT NULL, 
	email TEXT NOT NULL, 
	purpose TEXT NOT NULL, 
	expires_at TEXT NOT NULL, 
	CONSTRAINT pk_customer_tokens PRIMARY KEY (hash), 
	CONSTRAINT fk_customer_tokens_customer_id FOREIGN KEY(customer_id) REFERENCES customers (id) ON DELETE CASCADE
);
INSERT INTO "customer_tokens" VALUES('c573e593489fe76b7b1b4c08b1789c88abc663aa07c45390cca357268e5759ab','cus_6643c3369b5c5158d75dbf1','customer@example.com','session','2027-02-03T22:56:23.047443+00:00');
INSERT INTO "customer_tokens" VALUES('dd00e6652a49092749875ec3d2fb433c2333f899d3a1a3e7cd98b0b44e20c4cb','cus_6643c3369b5c5158d75dbf1','customer@example.com','verify','2027-01-11T22:57:23.047443+00:00');
CREATE TABLE customers (
	id TEXT NOT NULL, 
	email TEXT NOT NULL, 
	name TEXT NOT NULL, 
	phone TEXT NOT NULL, 
	"group" TEXT, 
	tax_exempt BOOLEAN NOT NULL, 
	email_verified BOOLEAN NOT NULL, 
	addresses TEXT NOT NULL, 
	note TEXT NOT NULL, 
	password_hash TEXT, 
	created_at TEXT NOT NULL, 
	CONSTRAINT pk_customers PRIMARY KEY (id), 
	CONSTRAINT uq_customers_email UNIQUE (email)
);
INSERT INTO "customers" VALUES('cus_6643c3369b5c5158d75dbf1','customer@example.com','A Customer','',NULL,0,0,'[{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null}]','','$argon2id$v=19$m=19456,t=2,p=1$Hg8itrqI+M83e/feN4Dl5g$0hpqmcQSRI4hHQ6a8HkV8emHq/hjpWiGBGCIat9GZU4','2027-01-04T22:56:23.047443+00:00');
CREATE TABLE daily_sales (
	day TEXT NOT NULL, 
	currency TEXT NOT NULL, 
	orders BIGINT NOT NULL, 
	ordered BIGINT NOT NULL, 
	credited BIGINT NOT NULL, 
	CONSTRAINT pk_daily_sales PRIMARY KEY (day, currency)
);
INSERT INTO "daily_sales" VALUES('2027-01-04','GBP',7,47028,11760);
CREATE TABLE disputes (
	id TEXT NOT NULL, 
	order_id TEXT NOT NULL, 
	payment_id TEXT NOT NULL, 
	amount BIGINT NOT NULL, 
	state TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	blocks_refunds BOOLEAN NOT NULL, 
	created_at TEXT NOT NULL, 
	CONSTRAINT pk_disputes PRIMARY KEY (id), 
	CONSTRAINT fk_disputes_order_id FOREIGN KEY(order_id) REFERENCES orders (id), 
	CONSTRAINT fk_disputes_payment_id FOREIGN KEY(payment_id) REFERENCES payments (id)
);
INSERT INTO "disputes" VALUES('du_9b840d8f1b6d2616309a2afcc943','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','pay_6643c33674e2250749fd65a',4860,'open','fraudulent',1,'2027-01-04T22:56:23.047443+00:00');
CREATE TABLE document_sellers (
	digest TEXT NOT NULL, 
	seller TEXT NOT NULL, 
	CONSTRAINT pk_document_sellers PRIMARY KEY (digest)
);
INSERT INTO "document_sellers" VALUES('5afca86e609335e8ab990458','{"name":"Old Shop","address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"email":"shop@example.com","tax_number":null,"locale":"en_GB","time_zone":"UTC","accent_color":"#1f4d3f","manual_payment_instructions":"","manual_payment_days":14}');
CREATE TABLE documents (
	kind TEXT NOT NULL, 
	sequence BIGINT NOT NULL, 
	order_id TEXT NOT NULL, 
	credit_id TEXT, 
	seller TEXT NOT NULL, 
	issued_at TEXT NOT NULL, 
	buyer_erased BOOLEAN NOT NULL, 
	CONSTRAINT pk_documents PRIMARY KEY (kind, sequence)
);
INSERT INTO "documents" VALUES('invoice',1,'ord_6643c336632b2234d034cf4d400a6d43a4e0a742388b9',NULL,'5afca86e609335e8ab990458','2027-01-04T22:56:23.047443+00:00',0);
INSERT INTO "documents" VALUES('invoice',2,'ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b',NULL,'5afca86e609335e8ab990458','2027-01-04T22:56:23.047443+00:00',0);
INSERT INTO "documents" VALUES('invoice',3,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b',NULL,'5afca86e609335e8ab990458','2027-01-04T22:56:23.047443+00:00',0);
INSERT INTO "documents" VALUES('invoice',4,'ord_6643c3366f5801352513da588397a7f82ce0889522cb5',NULL,'5afca86e609335e8ab990458','2027-01-04T22:56:23.047443+00:00',0);
INSERT INTO "documents" VALUES('invoice',5,'ord_6643c33674d4b4ef8d55cce476076d78c765147056d77',NULL,'5afca86e609335e8ab990458','2027-01-04T22:56:23.047443+00:00',0);
INSERT INTO "documents" VALUES('credit_note',1,'ord_6643c3366f5801352513da588397a7f82ce0889522cb5','ref_6643c33671b2f33a6e9b895','5afca86e609335e8ab990458','2027-01-04T22:56:23.047443+00:00',0);
INSERT INTO "documents" VALUES('invoice',6,'ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13',NULL,'5afca86e609335e8ab990458','2027-01-04T22:57:23.047443+00:00',0);
INSERT INTO "documents" VALUES('invoice',7,'ord_6643c336a005a3a3f6ca36d1ce118ec0d0a0c76e35d99',NULL,'5afca86e609335e8ab990458','2027-01-04T22:57:23.047443+00:00',0);
INSERT INTO "documents" VALUES('credit_note',2,'ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','ref_6643c33694d572887f44896','5afca86e609335e8ab990458','2027-01-04T22:57:23.047443+00:00',0);
INSERT INTO "documents" VALUES('credit_note',3,'ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13','ref_6643c3369f1b9c1751cb0f0','5afca86e609335e8ab990458','2027-01-04T22:57:23.047443+00:00',0);
CREATE TABLE event_feed (
	id BIGINT NOT NULL, 
	position BIGINT NOT NULL, 
	CONSTRAINT pk_event_feed PRIMARY KEY (id)
);
INSERT INTO "event_feed" VALUES(1,77);
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	type TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	data TEXT NOT NULL, 
	actor TEXT, 
	at TEXT NOT NULL, 
	position BIGINT
);
INSERT INTO "events" VALUES(1,'location.created','main','{}',NULL,'2027-01-04T10:46:23.047443+00:00',1);
INSERT INTO "events" VALUES(2,'shop.updated','shop','{"fields":["manual_payment","prices_include_tax","time_zone"]}',NULL,'2027-01-04T10:46:23.047443+00:00',2);
INSERT INTO "events" VALUES(3,'shipping_method.created','post','{}',NULL,'2027-01-04T10:46:23.047443+00:00',3);
INSERT INTO "events" VALUES(4,'image.uploaded','abc8f9fce4781ee9ec09c322.webp','{}',NULL,'2027-01-04T10:46:23.047443+00:00',4);
INSERT INTO "events" VALUES(5,'product.created','prod_6643c3363db7b8162b51a80','{"title":"Mug"}',NULL,'2027-01-04T10:46:23.047443+00:00',5);
INSERT INTO "events" VALUES(6,'product.created','prod_6643c3363ed2c7776d41672','{"title":"Bowl “Zoë”"}',NULL,'2027-01-04T10:46:23.047443+00:00',6);
INSERT INTO "events" VALUES(7,'shop.updated','shop','{"fields":["address","email","name"]}',NULL,'2027-01-04T10:46:23.047443+00:00',7);
INSERT INTO "events" VALUES(8,'shipping_method.updated','post','{"fields":["prices"]}',NULL,'2027-01-04T10:46:23.047443+00:00',8);
INSERT INTO "events" VALUES(9,'tax_rate.created','tax_6643c3363f864ee7424fcf4','{"name":"VAT","percent":"20"}',NULL,'2027-01-04T10:46:23.047443+00:00',9);
INSERT INTO "events" VALUES(10,'promotion.created','promo_6643c3363fbb732f7855a4f','{"name":"TEN"}',NULL,'2027-01-04T10:46:23.047443+00:00',10);
INSERT INTO "events" VALUES(11,'staff.added','staff_6643c33646fd06f5321c53f','{"email":"owner@example.com","role":"owner"}',NULL,'2027-01-04T10:46:23.047443+00:00',11);
INSERT INTO "events" VALUES(12,'key.created','key_6643c336473399659e8c511','{"name":"Warehouse","scope":"admin"}',NULL,'2027-01-04T10:46:23.047443+00:00',12);
INSERT INTO "events" VALUES(13,'product.created','prod_6643c3364768cefacc32293','{"title":"Product LAST"}',NULL,'2027-01-04T10:46:23.047443+00:00',13);
INSERT INTO "events" VALUES(14,'checkout.started','chk_6643c3364943bb2c0c5c7ab14f1351a984ae6290abc98','{"total":1740,"currency":"GBP"}',NULL,'2027-01-04T10:46:23.047443+00:00',14);
INSERT INTO "events" VALUES(15,'checkout.expired','chk_6643c3364943bb2c0c5c7ab14f1351a984ae6290abc98','{}',NULL,'2027-01-04T22:46:23.047443+00:00',15);
INSERT INTO "events" VALUES(16,'checkout.started','chk_6643c33663265f74eb0df42275641cc0afb9755d483e6','{"total":1740,"currency":"GBP"}',NULL,'2027-01-04T22:46:23.047443+00:00',16);
INSERT INTO "events" VALUES(17,'order.placed','ord_6643c336632b2234d034cf4d400a6d43a4e0a742388b9','{"number":1001,"total":1740,"currency":"GBP"}',NULL,'2027-01-04T22:46:23.047443+00:00',17);
INSERT INTO "events" VALUES(18,'order.placed','ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b','{"number":1002,"total":1740,"currency":"GBP"}',NULL,'2027-01-04T22:46:23.047443+00:00',18);
INSERT INTO "events" VALUES(19,'alert.raised','ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b','{"alert_id":"alert_6643c3366610c0a66af954e","kind":"needs_review","message":"It was paid after its hold ended, and LAST is 1 short."}',NULL,'2027-01-04T22:46:23.047443+00:00',19);
INSERT INTO "events" VALUES(20,'checkout.started','chk_6643c336676716789c6eb4a861ed20777dcb1d6150de7','{"total":8748,"currency":"GBP"}',NULL,'2027-01-04T22:46:23.047443+00:00',20);
INSERT INTO "events" VALUES(21,'order.placed','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','{"number":1003,"total":8748,"currency":"GBP"}',NULL,'2027-01-04T22:46:23.047443+00:00',21);
INSERT INTO "events" VALUES(22,'shipment.created','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','{"shipment_id":"ship_6643c33669f7300adf4ab43","location":"main","lines":{"SAGE":2,"BOWL":1}}',NULL,'2027-01-04T22:46:23.047443+00:00',22);
INSERT INTO "events" VALUES(23,'shipment.dispatching','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','{"shipment_id":"ship_6643c33669f7300adf4ab43"}',NULL,'2027-01-04T22:46:23.047443+00:00',23);
INSERT INTO "events" VALUES(24,'payment.captured','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','{"payment_id":"pay_6643c3366959eeb2e24deaf","amount":8748}',NULL,'2027-01-04T22:46:23.047443+00:00',24);
INSERT INTO "events" VALUES(25,'shipment.dispatched','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','{"shipment_id":"ship_6643c33669f7300adf4ab43"}',NULL,'2027-01-04T22:46:23.047443+00:00',25);
INSERT INTO "events" VALUES(26,'order.fulfilled','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','{}',NULL,'2027-01-04T22:46:23.047443+00:00',26);
INSERT INTO "events" VALUES(27,'return.requested','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','{"return_id":"ret_6643c3366c3047f7a1a4dce","lines":{"SAGE":1},"by":"staff"}',NULL,'2027-01-04T22:46:23.047443+00:00',27);
INSERT INTO "events" VALUES(28,'return.approved','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','{"return_id":"ret_6643c3366c3047f7a1a4dce"}',NULL,'2027-01-04T22:46:23.047443+00:00',28);
INSERT INTO "events" VALUES(29,'return.received','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','{"return_id":"ret_6643c3366c3047f7a1a4dce"}',NULL,'2027-01-04T22:46:23.047443+00:00',29);
INSERT INTO "events" VALUES(30,'return.inspected','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','{"return_id":"ret_6643c3366c3047f7a1a4dce"}',NULL,'2027-01-04T22:46:23.047443+00:00',30);
INSERT INTO "events" VALUES(31,'return.exchanged','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','{"return_id":"ret_6643c3366c3047f7a1a4dce"}',NULL,'2027-01-04T22:46:23.047443+00:00',31);
INSERT INTO "events" VALUES(32,'order.partially_fulfilled','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','{}',NULL,'2027-01-04T22:46:23.047443+00:00',32);
INSERT INTO "events" VALUES(33,'checkout.started','chk_6643c3366dec9616187255750b6bc2325dd296dc19b4f','{"total":14940,"currency":"GBP"}',NULL,'2027-01-04T22:46:23.047443+00:00',33);
INSERT INTO "events" VALUES(34,'order.placed','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"number":1004,"total":14940,"currency":"GBP"}',NULL,'2027-01-04T22:46:23.047443+00:00',34);
INSERT INTO "events" VALUES(35,'shipment.created','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"shipment_id":"ship_6643c3366facbe96e5930b2","location":"main","lines":{"BOWL":3}}',NULL,'2027-01-04T22:46:23.047443+00:00',35);
INSERT INTO "events" VALUES(36,'shipment.dispatching','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"shipment_id":"ship_6643c3366facbe96e5930b2"}',NULL,'2027-01-04T22:46:23.047443+00:00',36);
INSERT INTO "events" VALUES(37,'payment.captured','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"payment_id":"pay_6643c3366f650a97ca25a39","amount":14940}',NULL,'2027-01-04T22:46:23.047443+00:00',37);
INSERT INTO "events" VALUES(38,'shipment.dispatched','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"shipment_id":"ship_6643c3366facbe96e5930b2"}',NULL,'2027-01-04T22:46:23.047443+00:00',38);
INSERT INTO "events" VALUES(39,'order.fulfilled','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{}',NULL,'2027-01-04T22:46:23.047443+00:00',39);
INSERT INTO "events" VALUES(40,'return.requested','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"return_id":"ret_6643c33670c47c98c88173d","lines":{"BOWL":1},"by":"staff"}',NULL,'2027-01-04T22:46:23.047443+00:00',40);
INSERT INTO "events" VALUES(41,'return.approved','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"return_id":"ret_6643c33670c47c98c88173d"}',NULL,'2027-01-04T22:46:23.047443+00:00',41);
INSERT INTO "events" VALUES(42,'return.in_transit','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"return_id":"ret_6643c33670c47c98c88173d"}',NULL,'2027-01-04T22:46:23.047443+00:00',42);
INSERT INTO "events" VALUES(43,'return.received','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"return_id":"ret_6643c33670c47c98c88173d"}',NULL,'2027-01-04T22:46:23.047443+00:00',43);
INSERT INTO "events" VALUES(44,'return.inspected','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"return_id":"ret_6643c33670c47c98c88173d"}',NULL,'2027-01-04T22:46:23.047443+00:00',44);
INSERT INTO "events" VALUES(45,'refund.created','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"refund_id":"ref_6643c33671b2f33a6e9b895","kind":"return","amount":4800,"paid_out":4800}',NULL,'2027-01-04T22:46:23.047443+00:00',45);
INSERT INTO "events" VALUES(46,'return.refunded','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"return_id":"ret_6643c33670c47c98c88173d"}',NULL,'2027-01-04T22:46:23.047443+00:00',46);
INSERT INTO "events" VALUES(47,'refund.succeeded','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"refund_id":"ref_6643c33671b2f33a6e9b895","amount":4800}',NULL,'2027-01-04T22:46:23.047443+00:00',47);
INSERT INTO "events" VALUES(48,'checkout.started','chk_6643c336738a062a016e754b82256bd9b63a984144f5a','{"total":4860,"currency":"GBP"}',NULL,'2027-01-04T22:46:23.047443+00:00',48);
INSERT INTO "events" VALUES(49,'order.placed','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"number":1005,"total":4860,"currency":"GBP"}',NULL,'2027-01-04T22:46:23.047443+00:00',49);
INSERT INTO "events" VALUES(50,'shipment.created','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"shipment_id":"ship_6643c336752abbb02f42fb2","location":"main","lines":{"INK":2}}',NULL,'2027-01-04T22:46:23.047443+00:00',50);
INSERT INTO "events" VALUES(51,'shipment.dispatching','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"shipment_id":"ship_6643c336752abbb02f42fb2"}',NULL,'2027-01-04T22:46:23.047443+00:00',51);
INSERT INTO "events" VALUES(52,'payment.captured','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"payment_id":"pay_6643c33674e2250749fd65a","amount":4860}',NULL,'2027-01-04T22:46:23.047443+00:00',52);
INSERT INTO "events" VALUES(53,'shipment.dispatched','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"shipment_id":"ship_6643c336752abbb02f42fb2"}',NULL,'2027-01-04T22:46:23.047443+00:00',53);
INSERT INTO "events" VALUES(54,'order.fulfilled','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{}',NULL,'2027-01-04T22:46:23.047443+00:00',54);
INSERT INTO "events" VALUES(55,'dispute.opened','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"dispute_id":"du_9b840d8f1b6d2616309a2afcc943","amount":4860,"reason":"fraudulent"}',NULL,'2027-01-04T22:56:23.047443+00:00',55);
INSERT INTO "events" VALUES(56,'alert.raised','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"alert_id":"alert_6643c3367c949eb28faaa38","kind":"dispute","message":"£48.60 is disputed. The cardholder says they did not make this payment. Answer it in Stripe''s dashboard."}',NULL,'2027-01-04T22:56:23.047443+00:00',56);
INSERT INTO "events" VALUES(57,'refund.failed','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"refund_id":"ref_6643c33671b2f33a6e9b895","amount":4800,"reason":"expired_or_canceled_card"}',NULL,'2027-01-04T22:56:23.047443+00:00',57);
INSERT INTO "events" VALUES(58,'alert.raised','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','{"alert_id":"alert_6643c3367d9d6ab021fe1d9","kind":"refund_failed","message":"A refund of £48.00 failed and is still owed. The shopper''s card has expired or was canceled."}',NULL,'2027-01-04T22:56:23.047443+00:00',58);
INSERT INTO "events" VALUES(59,'return.requested','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"return_id":"ret_6643c33693f959e400d43b1","lines":{"INK":1},"by":"staff"}',NULL,'2027-01-04T22:56:23.047443+00:00',59);
INSERT INTO "events" VALUES(60,'return.approved','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"return_id":"ret_6643c33693f959e400d43b1"}',NULL,'2027-01-04T22:56:23.047443+00:00',60);
INSERT INTO "events" VALUES(61,'return.in_transit','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"return_id":"ret_6643c33693f959e400d43b1"}',NULL,'2027-01-04T22:56:23.047443+00:00',61);
INSERT INTO "events" VALUES(62,'return.received','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"return_id":"ret_6643c33693f959e400d43b1"}',NULL,'2027-01-04T22:56:23.047443+00:00',62);
INSERT INTO "events" VALUES(63,'return.inspected','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"return_id":"ret_6643c33693f959e400d43b1"}',NULL,'2027-01-04T22:56:23.047443+00:00',63);
INSERT INTO "events" VALUES(64,'refund.created','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"refund_id":"ref_6643c33694d572887f44896","kind":"return","amount":2160,"paid_out":2160}',NULL,'2027-01-04T22:56:23.047443+00:00',64);
INSERT INTO "events" VALUES(65,'refund.held','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"refund_id":"ref_6643c33694d572887f44896","amount":2160}',NULL,'2027-01-04T22:56:23.047443+00:00',65);
INSERT INTO "events" VALUES(66,'return.refunded','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','{"return_id":"ret_6643c33693f959e400d43b1"}',NULL,'2027-01-04T22:56:23.047443+00:00',66);
INSERT INTO "events" VALUES(67,'customer.created','cus_6643c3369b5c5158d75dbf1','{}',NULL,'2027-01-04T22:56:23.047443+00:00',67);
INSERT INTO "events" VALUES(68,'customer.verification_requested','cus_6643c3369b5c5158d75dbf1','{}',NULL,'2027-01-04T22:56:23.047443+00:00',68);
INSERT INTO "events" VALUES(69,'customer.updated','cus_6643c3369b5c5158d75dbf1','{"fields":["addresses"]}',NULL,'2027-01-04T22:56:23.047443+00:00',69);
INSERT INTO "events" VALUES(70,'checkout.started','chk_6643c3369cd7b9bb69db49ef6f2e06d0d4acd97b0af95','{"total":12300,"currency":"GBP"}',NULL,'2027-01-04T22:56:23.047443+00:00',70);
INSERT INTO "events" VALUES(71,'order.placed','ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13','{"number":1006,"total":12300,"currency":"GBP"}',NULL,'2027-01-04T22:56:23.047443+00:00',71);
INSERT INTO "events" VALUES(72,'order.units_canceled','ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13','{"refund_id":"ref_6643c3369f1b9c1751cb0f0","lines":{"BOWL":1}}',NULL,'2027-01-04T22:56:23.047443+00:00',72);
INSERT INTO "events" VALUES(73,'refund.created','ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13','{"refund_id":"ref_6643c3369f1b9c1751cb0f0","kind":"cancellation","amount":4800,"paid_out":0}',NULL,'2027-01-04T22:56:23.047443+00:00',73);
INSERT INTO "events" VALUES(74,'checkout.started','chk_6643c336a00197176602e08cb7fb5ce8493c21b25c6fd','{"total":2700,"currency":"GBP"}',NULL,'2027-01-04T22:56:23.047443+00:00',74);
INSERT INTO "events" VALUES(75,'order.placed','ord_6643c336a005a3a3f6ca36d1ce118ec0d0a0c76e35d99','{"number":1007,"total":2700,"currency":"GBP"}',NULL,'2027-01-04T22:56:23.047443+00:00',75);
INSERT INTO "events" VALUES(76,'checkout.started','chk_6643c336a4cde4a1bb1efd7b2a6f7c343bd58af9b1f16','{"total":2484,"currency":"GBP"}',NULL,'2027-01-04T22:57:23.047443+00:00',76);
INSERT INTO "events" VALUES(77,'customer.password_reset_requested','cus_6643c3369b5c5158d75dbf1','{}',NULL,'2027-01-04T22:57:23.047443+00:00',77);
INSERT INTO "events" VALUES(78,'checkout.started','chk_6643c336abd8cb7044549fbe9cbd7a4fbb8ad707fcdcb','{"total":5340,"currency":"GBP"}',NULL,'2027-01-04T22:57:23.047443+00:00',NULL);
INSERT INTO "events" VALUES(79,'order.placed','ord_6643c336ad6321a6302ce02f51b52911ebfc3be93a28e','{"number":1008,"total":5340,"currency":"GBP"}',NULL,'2027-01-04T22:57:23.047443+00:00',NULL);
INSERT INTO "events" VALUES(80,'promotion.created','promo_6643c336bc6b1e27c05ff8e','{"name":"Long"}',NULL,'2027-01-04T22:57:23.047443+00:00',NULL);
INSERT INTO "events" VALUES(81,'shipping_method.created','van','{}',NULL,'2027-01-04T22:57:23.047443+00:00',NULL);
INSERT INTO "events" VALUES(82,'tax_rate.created','tax_6643c336bca025a1da012a8','{"name":"City levy","percent":"1"}',NULL,'2027-01-04T22:57:23.047443+00:00',NULL);
CREATE TABLE idempotency_keys (
	scope TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	result TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	CONSTRAINT pk_idempotency_keys PRIMARY KEY (scope, "key")
);
INSERT INTO "idempotency_keys" VALUES('checkout:cart_6643c336479cb832f72fd9bd25566db30ab74dd18df36','19b3eb7000a44fb1a2c06c8dcb78e774','81acefe72ee4f8d31ff2200740abd65c','chk_6643c3364943bb2c0c5c7ab14f1351a984ae6290abc98','2027-01-04T10:46:23.047443+00:00');
INSERT INTO "idempotency_keys" VALUES('checkout:cart_6643c33662caa5c33c196a85829172d1b67b5ca076136','282d194dd6474375b8f0e1532791f805','f05c998f33b1c49caa3e77d9ccbf2085','chk_6643c33663265f74eb0df42275641cc0afb9755d483e6','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "idempotency_keys" VALUES('checkout:cart_6643c33666739de457146e19e4a7edf67050ef787931f','68c467b669ca4ef892f658fdffde87c0','432b482b9723ee61f5002ca9802d80ed','chk_6643c336676716789c6eb4a861ed20777dcb1d6150de7','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "idempotency_keys" VALUES('checkout:cart_6643c3366d9dff341b31f296eb4262561270442ba16a9','dfda4891e88244c4be97f6f18cb8de42','af38bd6211c433d3adcdf4eb4e10e04b','chk_6643c3366dec9616187255750b6bc2325dd296dc19b4f','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "idempotency_keys" VALUES('checkout:cart_6643c336733ca1e7c86cc9d072c3e8b375ae42d63d85d','55e91aedac6f471386eb90377c8aba4c','df842aa8b2138f3a65fea05448a09812','chk_6643c336738a062a016e754b82256bd9b63a984144f5a','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "idempotency_keys" VALUES('checkout:cart_6643c3369be0f72fc25e3e1368cdb3e3709833e89116f','d3a5cb7aa7264ac1ab1e89b26f69c83c','d0d8ce4c48c2a094642d9d75ac71e62d','chk_6643c3369cd7b9bb69db49ef6f2e06d0d4acd97b0af95','2027-01-04T22:56:23.047443+00:00');
INSERT INTO "idempotency_keys" VALUES('checkout:cart_6643c3369fc6a5229550bef32cdf6f8ced4dc89022349','2175331f59f74d8ea97f37746a5f92ef','4bfa53c2f7de34c2da9b6b917458aed6','chk_6643c336a00197176602e08cb7fb5ce8493c21b25c6fd','2027-01-04T22:56:23.047443+00:00');
INSERT INTO "idempotency_keys" VALUES('checkout:cart_6643c336a45f568e4345be44c3948b0c6cdb562ef6a73','d4c58fe884a24e11bdfa443f15adb825','e4f91d82f5eb3811f232206525b95aa5','chk_6643c336a4cde4a1bb1efd7b2a6f7c343bd58af9b1f16','2027-01-04T22:57:23.047443+00:00');
INSERT INTO "idempotency_keys" VALUES('checkout:cart_6643c336ab9559f459fcd06a35e2cc46663782448e108','ed36f940ef064f18804314a899e458e2','debeeaeb83cbdc389e15f028c417e92d','chk_6643c336abd8cb7044549fbe9cbd7a4fbb8ad707fcdcb','2027-01-04T22:57:23.047443+00:00');
CREATE TABLE job_runs (
	name TEXT NOT NULL, 
	due_at TEXT NOT NULL, 
	last_run_at TEXT, 
	last_success_at TEXT, 
	last_error TEXT, 
	CONSTRAINT pk_job_runs PRIMARY KEY (name)
);
INSERT INTO "job_runs" VALUES('hold_expiry','2027-01-04T22:57:43.047443+00:00','2027-01-04T22:57:23.047443+00:00','2027-01-04T22:57:23.047443+00:00',NULL);
INSERT INTO "job_runs" VALUES('reconciler','2027-01-04T23:01:23.047443+00:00','2027-01-04T22:56:23.047443+00:00','2027-01-04T22:56:23.047443+00:00',NULL);
INSERT INTO "job_runs" VALUES('capture_deadlines','2027-01-04T23:01:23.047443+00:00','2027-01-04T22:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL);
INSERT INTO "job_runs" VALUES('unpaid_orders','2027-01-04T23:01:23.047443+00:00','2027-01-04T22:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL);
INSERT INTO "job_runs" VALUES('cart_expiry','2027-01-05T22:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL);
INSERT INTO "job_runs" VALUES('cleanup','2027-01-11T22:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL);
INSERT INTO "job_runs" VALUES('cart_reminders','2027-01-04T23:01:23.047443+00:00','2027-01-04T22:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL);
INSERT INTO "job_runs" VALUES('notification_cleanup','2027-01-05T04:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL);
CREATE TABLE locations (
	code TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	CONSTRAINT pk_locations PRIMARY KEY (code)
);
INSERT INTO "locations" VALUES('main','{"code":"main","name":"Main","pickup":false,"address":null,"active":true}');
CREATE TABLE mail_opt_outs (
	recipient TEXT NOT NULL, 
	at TEXT NOT NULL, 
	CONSTRAINT pk_mail_opt_outs PRIMARY KEY (recipient)
);
CREATE TABLE media (
	name TEXT NOT NULL, 
	content_type TEXT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_media PRIMARY KEY (name)
);
INSERT INTO "media" VALUES('abc8f9fce4781ee9ec09c322.webp','image/webp',X'524946463C0000005745425056503820300000005001009D012A0800080001001C25A00004000000FEF11A37FFFE082FC41FA835A5FFFFBA7AFFFDA7AFFFDA7AFE920000');
CREATE TABLE order_amendments (
	id INTEGER NOT NULL, 
	order_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	address TEXT, 
	note TEXT NOT NULL, 
	at TEXT NOT NULL, 
	CONSTRAINT pk_order_amendments PRIMARY KEY (id), 
	CONSTRAINT fk_order_amendments_order_id FOREIGN KEY(order_id) REFERENCES orders (id)
);
CREATE TABLE order_status (
	number INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	needs_review BOOLEAN NOT NULL, 
	email TEXT NOT NULL, 
	name TEXT NOT NULL, 
	customer_id TEXT, 
	CONSTRAINT pk_order_status PRIMARY KEY (number), 
	CONSTRAINT fk_order_status_number FOREIGN KEY(number) REFERENCES orders (number)
);
INSERT INTO "order_status" VALUES(1001,'pending_payment',0,'other@example.com','test shopper',NULL);
INSERT INTO "order_status" VALUES(1002,'paid',1,'shopper@example.com','test shopper',NULL);
INSERT INTO "order_status" VALUES(1003,'partially_fulfilled',0,'exchange@example.com','test shopper',NULL);
INSERT INTO "order_status" VALUES(1004,'fulfilled',0,'refund@example.com','test shopper',NULL);
INSERT INTO "order_status" VALUES(1005,'fulfilled',0,'dispute@example.com','test shopper',NULL);
INSERT INTO "order_status" VALUES(1006,'paid',0,'customer@example.com','test shopper','cus_6643c3369b5c5158d75dbf1');
INSERT INTO "order_status" VALUES(1007,'pending_payment',0,'guest@example.com','test shopper',NULL);
INSERT INTO "order_status" VALUES(1008,'paid',0,'newest@example.com','test shopper',NULL);
CREATE TABLE orders (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id TEXT NOT NULL, 
	checkout_id TEXT NOT NULL, 
	customer_id TEXT, 
	placed_at TEXT NOT NULL, 
	currency TEXT NOT NULL, 
	subtotal BIGINT NOT NULL, 
	discount BIGINT NOT NULL, 
	shipping BIGINT NOT NULL, 
	tax_added BIGINT NOT NULL, 
	tax_included BIGINT NOT NULL, 
	total BIGINT NOT NULL, 
	review_reasons TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	contact_digest TEXT NOT NULL, 
	contact TEXT NOT NULL, 
	terms TEXT NOT NULL, 
	CONSTRAINT ck_orders_totals_add_up CHECK (subtotal - discount + shipping + tax_added = total AND total >= 0), 
	CONSTRAINT uq_orders_checkout_id UNIQUE (checkout_id), 
	CONSTRAINT uq_orders_id UNIQUE (id)
);
INSERT INTO "orders" VALUES(1001,'ord_6643c336632b2234d034cf4d400a6d43a4e0a742388b9','chk_6643c33663265f74eb0df42275641cc0afb9755d483e6',NULL,'2027-01-04T22:46:23.047443+00:00','GBP',1000,0,450,290,0,1740,'[]','60e9ed81df16c0f2e2da775322a7ea5eebefeeb0e1f5eec1d95c0f617eb6307d','2e12d5ddab77d369d2ada90e9544630081c34931907bf6f26895963a8bff991c','{"email":"other@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"LAST","title":"Product LAST","options":{},"image":null,"quantity":1,"unit_price":1000,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":1000,"discount":0,"tax":200,"total":1200}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":290,"shares":{"LAST":200},"shipping_share":90,"code":null,"percent":"20","taxable":1450,"included":false}],"totals":{"subtotal":1000,"discount":0,"shipping":450,"tax_added":290,"tax_included":0,"total":1740},"declined":{}},"payment_method":"manual","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "orders" VALUES(1002,'ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b','chk_6643c3364943bb2c0c5c7ab14f1351a984ae6290abc98',NULL,'2027-01-04T22:46:23.047443+00:00','GBP',1000,0,450,290,0,1740,'["It was paid after its hold ended, and LAST is 1 short."]','b4c912ed0845b66c7847638cf7a5208ca174824caa69b867318aa9308f9b186a','61cd9149981cf3e6bea083476670ab8a9845113d14d81fb4ed059cac3f335278','{"email":"shopper@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"LAST","title":"Product LAST","options":{},"image":null,"quantity":1,"unit_price":1000,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":1000,"discount":0,"tax":200,"total":1200}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":290,"shares":{"LAST":200},"shipping_share":90,"code":null,"percent":"20","taxable":1450,"included":false}],"totals":{"subtotal":1000,"discount":0,"shipping":450,"tax_added":290,"tax_included":0,"total":1740},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "orders" VALUES(1003,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','chk_6643c336676716789c6eb4a861ed20777dcb1d6150de7',NULL,'2027-01-04T22:46:23.047443+00:00','GBP',7600,760,450,1458,0,8748,'[]','441114162c2a56886282901301604b14da03379fb4510c57d68a85f6b23c58d6','4c54af2c31c48df5a70146ef527e9e96338560221814c381559895077f83f9e9','{"email":"exchange@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"SAGE","title":"Mug","options":{"Color":"Sage"},"image":"/media/abc8f9fce4781ee9ec09c322.webp","quantity":2,"unit_price":1800,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":3600,"discount":360,"tax":648,"total":3888},{"sku":"BOWL","title":"Bowl “Zoë”","options":{},"image":null,"quantity":1,"unit_price":4000,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":4000,"discount":400,"tax":720,"total":4320}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"cart_discounts","rule":"promo_6643c3363fbb732f7855a4f","label":"TEN","scope":"cart","amount":-760,"shares":{"SAGE":-360,"BOWL":-400},"shipping_share":0,"code":"TEN","percent":null,"taxable":null,"included":false},{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":1458,"shares":{"SAGE":648,"BOWL":720},"shipping_share":90,"code":null,"percent":"20","taxable":7290,"included":false}],"totals":{"subtotal":7600,"discount":760,"shipping":450,"tax_added":1458,"tax_included":0,"total":8748},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "orders" VALUES(1004,'ord_6643c3366f5801352513da588397a7f82ce0889522cb5','chk_6643c3366dec9616187255750b6bc2325dd296dc19b4f',NULL,'2027-01-04T22:46:23.047443+00:00','GBP',12000,0,450,2490,0,14940,'[]','bc0ee278814db8b1bffa1f127cda64d1d455d94953c8115d00d63521c5f2eb5c','aada4f882a0e34270d4da9741ebe0a2eb4ce0694338dcb8b7016b9982b9dcfd2','{"email":"refund@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"BOWL","title":"Bowl “Zoë”","options":{},"image":null,"quantity":3,"unit_price":4000,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":12000,"discount":0,"tax":2400,"total":14400}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":2490,"shares":{"BOWL":2400},"shipping_share":90,"code":null,"percent":"20","taxable":12450,"included":false}],"totals":{"subtotal":12000,"discount":0,"shipping":450,"tax_added":2490,"tax_included":0,"total":14940},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "orders" VALUES(1005,'ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','chk_6643c336738a062a016e754b82256bd9b63a984144f5a',NULL,'2027-01-04T22:46:23.047443+00:00','GBP',3600,0,450,810,0,4860,'[]','37fb9b5e29bbafe04f252b2dcbfb927be91616531ff7bcfde0d4d2593b82561e','c0f773534bfeb3f65da0d5f806968b4d9cc3353e8def112f928188af9ac39849','{"email":"dispute@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"INK","title":"Mug","options":{"Color":"Ink"},"image":"/media/abc8f9fce4781ee9ec09c322.webp","quantity":2,"unit_price":1800,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":3600,"discount":0,"tax":720,"total":4320}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":810,"shares":{"INK":720},"shipping_share":90,"code":null,"percent":"20","taxable":4050,"included":false}],"totals":{"subtotal":3600,"discount":0,"shipping":450,"tax_added":810,"tax_included":0,"total":4860},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "orders" VALUES(1006,'ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13','chk_6643c3369cd7b9bb69db49ef6f2e06d0d4acd97b0af95','cus_6643c3369b5c5158d75dbf1','2027-01-04T22:56:23.047443+00:00','GBP',9800,0,450,2050,0,12300,'[]','9e3a39a850a63aa3d46ea53818fe89dc855bcb56fe6ae951a94d3acbc90bdb98','2113d0cce1a70a03df56e65be164b3646f67324c536168080f2b502e730a60e0','{"email":"customer@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"SAGE","title":"Mug","options":{"Color":"Sage"},"image":"/media/abc8f9fce4781ee9ec09c322.webp","quantity":1,"unit_price":1800,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":1800,"discount":0,"tax":360,"total":2160},{"sku":"BOWL","title":"Bowl “Zoë”","options":{},"image":null,"quantity":2,"unit_price":4000,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":8000,"discount":0,"tax":1600,"total":9600}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":2050,"shares":{"SAGE":360,"BOWL":1600},"shipping_share":90,"code":null,"percent":"20","taxable":10250,"included":false}],"totals":{"subtotal":9800,"discount":0,"shipping":450,"tax_added":2050,"tax_included":0,"total":12300},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "orders" VALUES(1007,'ord_6643c336a005a3a3f6ca36d1ce118ec0d0a0c76e35d99','chk_6643c336a00197176602e08cb7fb5ce8493c21b25c6fd',NULL,'2027-01-04T22:56:23.047443+00:00','GBP',1800,0,450,450,0,2700,'[]','0c868e4e40b9145c24d405f984f2d09b8392b5704a1d8b4c592cb44963e7c5f6','668d84fa3b69d94f7cdc4e20bd841809eb8b808000bb6b31cf945bb8d9f1ec1b','{"email":"guest@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"INK","title":"Mug","options":{"Color":"Ink"},"image":"/media/abc8f9fce4781ee9ec09c322.webp","quantity":1,"unit_price":1800,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":1800,"discount":0,"tax":360,"total":2160}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":450,"shares":{"INK":360},"shipping_share":90,"code":null,"percent":"20","taxable":2250,"included":false}],"totals":{"subtotal":1800,"discount":0,"shipping":450,"tax_added":450,"tax_included":0,"total":2700},"declined":{}},"payment_method":"manual","capture":"dispatch","pickup":null,"country":"GB","region":""}');
INSERT INTO "orders" VALUES(1008,'ord_6643c336ad6321a6302ce02f51b52911ebfc3be93a28e','chk_6643c336abd8cb7044549fbe9cbd7a4fbb8ad707fcdcb',NULL,'2027-01-04T22:57:23.047443+00:00','GBP',4000,0,450,890,0,5340,'[]','2554f29c0d945ff784c9b6fdc15786db527c513460e714a492f15d134064b2d6','df03554edf298a4b839552a64233170baa6d2b7b8caf051124b5d3c4903da684','{"email":"newest@example.com","shipping_address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"billing_address":null,"note":null,"metadata":{}}','{"quote":{"currency":"GBP","prices_include_tax":false,"lines":[{"sku":"BOWL","title":"Bowl “Zoë”","options":{},"image":null,"quantity":1,"unit_price":4000,"price_rule":"regular","on_sale":false,"tax_class":"standard","requires_shipping":true,"subtotal":4000,"discount":0,"tax":800,"total":4800}],"shipping":{"code":"post","name":"Post","price":450,"discount":0,"tax":90,"total":540},"adjustments":[{"stage":"shipping","rule":"post","label":"Post","scope":"shipping","amount":450,"shares":{},"shipping_share":450,"code":null,"percent":null,"taxable":null,"included":false},{"stage":"tax","rule":"tax_6643c3363f864ee7424fcf4","label":"VAT","scope":"tax","amount":890,"shares":{"BOWL":800},"shipping_share":90,"code":null,"percent":"20","taxable":4450,"included":false}],"totals":{"subtotal":4000,"discount":0,"shipping":450,"tax_added":890,"tax_included":0,"total":5340},"declined":{}},"payment_method":"stripe","capture":"dispatch","pickup":null,"country":"GB","region":""}');
CREATE TABLE outbox (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	kind TEXT NOT NULL, 
	payload TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	due_at TEXT, 
	last_error TEXT, 
	created_at TEXT NOT NULL, 
	lane TEXT NOT NULL
);
INSERT INTO "outbox" VALUES(31,'mail.send','{"event_id":77,"type":"customer.password_reset_requested","subject":"cus_6643c3369b5c5158d75dbf1"}',0,'2027-01-04T22:57:23.047443+00:00',NULL,'2027-01-04T22:57:23.047443+00:00','mail');
CREATE TABLE payment_operations (
	id TEXT NOT NULL, 
	order_id TEXT NOT NULL, 
	payment_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	amount BIGINT NOT NULL, 
	state TEXT NOT NULL, 
	credit_id TEXT, 
	reference TEXT, 
	note TEXT, 
	created_at TEXT NOT NULL, 
	CONSTRAINT pk_payment_operations PRIMARY KEY (id), 
	CONSTRAINT ck_payment_operations_amount_not_negative CHECK (amount >= 0), 
	CONSTRAINT fk_payment_operations_order_id FOREIGN KEY(order_id) REFERENCES orders (id), 
	CONSTRAINT fk_payment_operations_payment_id FOREIGN KEY(payment_id) REFERENCES payments (id)
);
INSERT INTO "payment_operations" VALUES('op_6643c3366a917e068319320','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','pay_6643c3366959eeb2e24deaf','capture',8748,'succeeded',NULL,NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "payment_operations" VALUES('op_6643c3366fd93aaf0e8aee2','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','pay_6643c3366f650a97ca25a39','capture',14940,'succeeded',NULL,NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "payment_operations" VALUES('op_6643c33671cdcd6907dab83','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','pay_6643c3366f650a97ca25a39','refund',4800,'failed','ref_6643c33671b2f33a6e9b895','re_2cfc124ef4147541a6b01871387b','expired_or_canceled_card','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "payment_operations" VALUES('op_6643c3367558defa986c4fa','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','pay_6643c33674e2250749fd65a','capture',4860,'succeeded',NULL,NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
CREATE TABLE payments (
	id TEXT NOT NULL, 
	order_id TEXT NOT NULL, 
	method TEXT NOT NULL, 
	reference TEXT, 
	state TEXT NOT NULL, 
	amount BIGINT NOT NULL, 
	due_at TEXT, 
	created_at TEXT NOT NULL, 
	CONSTRAINT pk_payments PRIMARY KEY (id), 
	CONSTRAINT fk_payments_order_id FOREIGN KEY(order_id) REFERENCES orders (id)
);
INSERT INTO "payments" VALUES('pay_6643c33663af059b8e86d48','ord_6643c336632b2234d034cf4d400a6d43a4e0a742388b9','manual',NULL,'pending',1740,'2027-01-18T22:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "payments" VALUES('pay_6643c336660e5c65a04108a','ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b','stripe','pi_e0ce280e484a86dd8eb056903c55','authorized',1740,'2027-01-11T10:46:23.000000+00:00','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "payments" VALUES('pay_6643c3366959eeb2e24deaf','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','stripe','pi_d8b03fb7d836b03be8f4892ecdf1','captured',8748,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "payments" VALUES('pay_6643c3366f650a97ca25a39','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','stripe','pi_56a86878b8166fd49fdff1ea5628','captured',14940,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "payments" VALUES('pay_6643c33674e2250749fd65a','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','stripe','pi_3dcab176df8416889808a9de7b8e','captured',4860,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "payments" VALUES('pay_6643c3369ec6bbf7c3cd976','ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13','stripe','pi_881b3bc8c10675f7620c48997792','authorized',12300,'2027-01-11T22:56:23.000000+00:00','2027-01-04T22:56:23.047443+00:00');
INSERT INTO "payments" VALUES('pay_6643c336a00b647c814925b','ord_6643c336a005a3a3f6ca36d1ce118ec0d0a0c76e35d99','manual',NULL,'pending',2700,'2027-01-18T22:56:23.047443+00:00','2027-01-04T22:56:23.047443+00:00');
INSERT INTO "payments" VALUES('pay_6643c336ad70cc5feff88fc','ord_6643c336ad6321a6302ce02f51b52911ebfc3be93a28e','stripe','pi_aed57a5ae33fa5d76f690760347d','authorized',5340,'2027-01-11T22:57:23.000000+00:00','2027-01-04T22:57:23.047443+00:00');
CREATE TABLE previewed_files (
	id TEXT NOT NULL, 
	expires_at TEXT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_previewed_files PRIMARY KEY (id)
);
CREATE TABLE product_terms (
	term TEXT NOT NULL, 
	product_id TEXT NOT NULL, 
	CONSTRAINT pk_product_terms PRIMARY KEY (term, product_id)
)
 WITHOUT ROWID

;
INSERT INTO "product_terms" VALUES(':table','prod_6643c3363db7b8162b51a80');
INSERT INTO "product_terms" VALUES('ink','prod_6643c3363db7b8162b51a80');
INSERT INTO "product_terms" VALUES('mug','prod_6643c3363db7b8162b51a80');
INSERT INTO "product_terms" VALUES('sage','prod_6643c3363db7b8162b51a80');
INSERT INTO "product_terms" VALUES('bowl','prod_6643c3363ed2c7776d41672');
INSERT INTO "product_terms" VALUES('zoe','prod_6643c3363ed2c7776d41672');
INSERT INTO "product_terms" VALUES('last','prod_6643c3364768cefacc32293');
INSERT INTO "product_terms" VALUES('product','prod_6643c3364768cefacc32293');
CREATE TABLE products (
	id TEXT NOT NULL, 
	slug TEXT NOT NULL, 
	title TEXT NOT NULL, 
	active BOOLEAN NOT NULL, 
	image TEXT, 
	collections TEXT NOT NULL, 
	vendor TEXT NOT NULL, 
	tags TEXT NOT NULL, 
	images TEXT NOT NULL, 
	description TEXT NOT NULL, 
	CONSTRAINT pk_products PRIMARY KEY (id), 
	CONSTRAINT uq_products_slug UNIQUE (slug)
);
INSERT INTO "products" VALUES('prod_6643c3363db7b8162b51a80','mug','Mug',1,'/media/abc8f9fce4781ee9ec09c322.webp','["table"]','','[]','[{"url":"/media/abc8f9fce4781ee9ec09c322.webp","alt":""}]','');
INSERT INTO "products" VALUES('prod_6643c3363ed2c7776d41672','bowl-zoe','Bowl “Zoë”',1,NULL,'[]','','[]','[]','');
INSERT INTO "products" VALUES('prod_6643c3364768cefacc32293','product-last','Product LAST',1,NULL,'[]','','[]','[]','');
CREATE TABLE promotion_codes (
	code TEXT NOT NULL, 
	promotion_id TEXT NOT NULL, 
	single_use BOOLEAN NOT NULL, 
	taken BOOLEAN NOT NULL, 
	CONSTRAINT pk_promotion_codes PRIMARY KEY (code), 
	CONSTRAINT fk_promotion_codes_promotion_id FOREIGN KEY(promotion_id) REFERENCES promotions (id) ON DELETE CASCADE
);
INSERT INTO "promotion_codes" VALUES('TEN','promo_6643c3363fbb732f7855a4f',0,0);
INSERT INTO "promotion_codes" VALUES('SSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSS','promo_6643c336bc6b1e27c05ff8e',0,0);
CREATE TABLE promotion_uses (
	checkout_id TEXT NOT NULL, 
	promotion_id TEXT NOT NULL, 
	code TEXT, 
	email TEXT NOT NULL, 
	customer_id TEXT, 
	counted BOOLEAN NOT NULL, 
	CONSTRAINT pk_promotion_uses PRIMARY KEY (checkout_id, promotion_id)
);
INSERT INTO "promotion_uses" VALUES('chk_6643c336676716789c6eb4a861ed20777dcb1d6150de7','promo_6643c3363fbb732f7855a4f','TEN','exchange@example.com',NULL,1);
INSERT INTO "promotion_uses" VALUES('chk_6643c336a4cde4a1bb1efd7b2a6f7c343bd58af9b1f16','promo_6643c3363fbb732f7855a4f','TEN','paying@example.com',NULL,1);
CREATE TABLE promotions (
	id TEXT NOT NULL, 
	automatic BOOLEAN NOT NULL, 
	slots_taken BIGINT NOT NULL, 
	spec TEXT NOT NULL, 
	CONSTRAINT pk_promotions PRIMARY KEY (id)
);
INSERT INTO "promotions" VALUES('promo_6643c3363fbb732f7855a4f',0,2,'{"name":"TEN","applies_to":"cart","percent":"10","amounts":{},"buy":null,"get":null,"get_skus":[],"get_collections":[],"combines":true,"priority":0,"skus":[],"collections":[],"exclude_sale_items":false,"minimum":{},"starts_at":null,"ends_at":null,"customer_groups":[],"code":"TEN","requires_code":true,"first_order_only":false,"max_uses":50,"max_uses_per_customer":1,"active":true,"id":"promo_6643c3363fbb732f7855a4f"}');
INSERT INTO "promotions" VALUES('promo_6643c336bc6b1e27c05ff8e',0,0,'{"name":"Long","applies_to":"cart","percent":"5","amounts":{},"buy":null,"get":null,"get_skus":[],"get_collections":[],"combines":false,"priority":0,"skus":[],"collections":[],"exclude_sale_items":false,"minimum":{},"starts_at":null,"ends_at":null,"customer_groups":[],"code":"SSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSS","requires_code":true,"first_order_only":false,"max_uses":null,"max_uses_per_customer":null,"active":true,"id":"promo_6643c336bc6b1e27c05ff8e"}');
CREATE TABLE returns (
	id TEXT NOT NULL, 
	order_id TEXT NOT NULL, 
	state TEXT NOT NULL, 
	lines TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	requested_by TEXT NOT NULL, 
	reply TEXT, 
	label_url TEXT, 
	tracking_number TEXT, 
	findings TEXT NOT NULL, 
	refund_id TEXT, 
	created_at TEXT NOT NULL, 
	CONSTRAINT pk_returns PRIMARY KEY (id), 
	CONSTRAINT fk_returns_order_id FOREIGN KEY(order_id) REFERENCES orders (id)
);
INSERT INTO "returns" VALUES('ret_6643c3366c3047f7a1a4dce','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','exchanged','[{"line":"SAGE","sku":"SAGE","quantity":1}]','','staff',NULL,NULL,NULL,'[{"sku":"SAGE","quantity":1,"outcome":"restock"}]',NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "returns" VALUES('ret_6643c33670c47c98c88173d','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','refunded','[{"line":"BOWL","sku":"BOWL","quantity":1}]','','staff',NULL,NULL,NULL,'[{"sku":"BOWL","quantity":1,"outcome":"restock"}]','ref_6643c33671b2f33a6e9b895','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "returns" VALUES('ret_6643c33693f959e400d43b1','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','refunded','[{"line":"INK","sku":"INK","quantity":1}]','','staff',NULL,NULL,NULL,'[{"sku":"INK","quantity":1,"outcome":"restock"}]','ref_6643c33694d572887f44896','2027-01-04T22:56:23.047443+00:00');
CREATE TABLE rules_version (
	version TEXT NOT NULL, 
	CONSTRAINT pk_rules_version PRIMARY KEY (version)
);
INSERT INTO "rules_version" VALUES('926eff66d2d31e06');
CREATE TABLE sandbox_mail (
	id TEXT NOT NULL, 
	recipient TEXT NOT NULL, 
	content TEXT, 
	confirms TEXT, 
	sent_at TEXT NOT NULL, 
	CONSTRAINT pk_sandbox_mail PRIMARY KEY (id)
);
INSERT INTO "sandbox_mail" VALUES('mail_6643c3367e82808d3afe9540000','other@example.com',NULL,'ord_6643c336632b2234d034cf4d400a6d43a4e0a742388b9','2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3367e82808d3afe9540001','shopper@example.com',NULL,'ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b','2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3367e82808d3afe9540002','exchange@example.com',NULL,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3367e82808d3afe9540003','refund@example.com',NULL,'ord_6643c3366f5801352513da588397a7f82ce0889522cb5','2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3367e82808d3afe9540004','dispute@example.com',NULL,'ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c33688e44b741c9d19d','shop@example.com','{"subject":"Needs attention: needs review (order #1002)","text":"Needs attention: needs review (order #1002)\n\nIt was paid after its hold ended, and LAST is 1 short.\n\nOpen the back office: http://127.0.0.1:25994/admin/orders/ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Needs attention: needs review (order #1002)</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Needs attention: needs review (order #1002)</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">It was paid after its hold ended, and LAST is 1 short.</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/admin/orders/ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">Open the back office</a></p>\n\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3368b521d235ce52f9','exchange@example.com','{"subject":"Order #1003 is on its way","text":"Order #1003 is on its way\n\nThis parcel holds:\n\n  2 x Mug (Sage)\n  1 x Bowl “Zoë”\n\nThe rest of your order will follow separately.\n\nView your order: http://127.0.0.1:25994/orders/ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Order #1003 is on its way</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Order #1003 is on its way</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">This parcel holds:</p>\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"margin:0 0 18px;border-top:1px solid #e6e5e0;font-size:15px\">\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">2 × Mug<br><span style=\"color:#595e5b;font-size:13px\">Sage</span></td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">1 × Bowl “Zoë”</td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n</table>\n\n<p style=\"margin:0 0 18px;white-space:pre-line\">The rest of your order will follow separately.</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/orders/ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">View your order</a></p>\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3368d3e70e19755117','exchange@example.com','{"subject":"Your return is approved (order #1003)","text":"Your return is approved\n\nPlease send these items back to us.\n\n  1 x Mug (Sage)\n\nView your order: http://127.0.0.1:25994/orders/ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Your return is approved (order #1003)</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Your return is approved</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">Please send these items back to us.</p>\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"margin:0 0 18px;border-top:1px solid #e6e5e0;font-size:15px\">\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">1 × Mug<br><span style=\"color:#595e5b;font-size:13px\">Sage</span></td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n</table>\n\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/orders/ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">View your order</a></p>\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3368d796c03e57e8c1','exchange@example.com','{"subject":"Your return has arrived (order #1003)","text":"Your return has arrived\n\nWe will check these items and write again.\n\n  1 x Mug (Sage)\n\nView your order: http://127.0.0.1:25994/orders/ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Your return has arrived (order #1003)</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Your return has arrived</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">We will check these items and write again.</p>\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"margin:0 0 18px;border-top:1px solid #e6e5e0;font-size:15px\">\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">1 × Mug<br><span style=\"color:#595e5b;font-size:13px\">Sage</span></td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n</table>\n\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/orders/ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">View your order</a></p>\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3368daad85cf771450','exchange@example.com','{"subject":"Your exchange is arranged (order #1003)","text":"Your exchange is arranged\n\nWe will write again when the replacements are sent.\n\n  1 x Mug (Sage)\n\nView your order: http://127.0.0.1:25994/orders/ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Your exchange is arranged (order #1003)</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Your exchange is arranged</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">We will write again when the replacements are sent.</p>\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"margin:0 0 18px;border-top:1px solid #e6e5e0;font-size:15px\">\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">1 × Mug<br><span style=\"color:#595e5b;font-size:13px\">Sage</span></td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n</table>\n\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/orders/ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">View your order</a></p>\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3368de9cc77a364d47','refund@example.com','{"subject":"Order #1004 is on its way","text":"Order #1004 is on its way\n\nThis parcel holds:\n\n  3 x Bowl “Zoë”\n\nView your order: http://127.0.0.1:25994/orders/ord_6643c3366f5801352513da588397a7f82ce0889522cb5\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Order #1004 is on its way</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Order #1004 is on its way</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">This parcel holds:</p>\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"margin:0 0 18px;border-top:1px solid #e6e5e0;font-size:15px\">\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">3 × Bowl “Zoë”</td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n</table>\n\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/orders/ord_6643c3366f5801352513da588397a7f82ce0889522cb5\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">View your order</a></p>\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3368e1c3d76c13da22','refund@example.com','{"subject":"Your return is approved (order #1004)","text":"Your return is approved\n\nPlease send these items back to us.\n\n  1 x Bowl “Zoë”\n\nView your order: http://127.0.0.1:25994/orders/ord_6643c3366f5801352513da588397a7f82ce0889522cb5\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Your return is approved (order #1004)</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Your return is approved</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">Please send these items back to us.</p>\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"margin:0 0 18px;border-top:1px solid #e6e5e0;font-size:15px\">\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">1 × Bowl “Zoë”</td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n</table>\n\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/orders/ord_6643c3366f5801352513da588397a7f82ce0889522cb5\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">View your order</a></p>\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3368e4ac4cc04ccf48','refund@example.com','{"subject":"Your return has arrived (order #1004)","text":"Your return has arrived\n\nWe will check these items and write again.\n\n  1 x Bowl “Zoë”\n\nView your order: http://127.0.0.1:25994/orders/ord_6643c3366f5801352513da588397a7f82ce0889522cb5\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Your return has arrived (order #1004)</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Your return has arrived</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">We will check these items and write again.</p>\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"margin:0 0 18px;border-top:1px solid #e6e5e0;font-size:15px\">\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">1 × Bowl “Zoë”</td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n</table>\n\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/orders/ord_6643c3366f5801352513da588397a7f82ce0889522cb5\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">View your order</a></p>\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3368fa21daf05f8500','refund@example.com','{"subject":"Refund of £48.00 for order #1004","text":"We have refunded £48.00\n\nThis is for order #1004. It goes back the way you paid, and can take several days to appear.\n\n  1 x Bowl “Zoë”\n\nView your order: http://127.0.0.1:25994/orders/ord_6643c3366f5801352513da588397a7f82ce0889522cb5\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Refund of £48.00 for order #1004</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">We have refunded £48.00</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">This is for order #1004. It goes back the way you paid, and can take several days to appear.</p>\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"margin:0 0 18px;border-top:1px solid #e6e5e0;font-size:15px\">\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">1 × Bowl “Zoë”</td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n</table>\n\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/orders/ord_6643c3366f5801352513da588397a7f82ce0889522cb5\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">View your order</a></p>\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3368fe830963f301a9','dispute@example.com','{"subject":"Order #1005 is on its way","text":"Order #1005 is on its way\n\nThis parcel holds:\n\n  2 x Mug (Ink)\n\nView your order: http://127.0.0.1:25994/orders/ord_6643c33674d4b4ef8d55cce476076d78c765147056d77\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Order #1005 is on its way</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Order #1005 is on its way</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">This parcel holds:</p>\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"margin:0 0 18px;border-top:1px solid #e6e5e0;font-size:15px\">\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">2 × Mug<br><span style=\"color:#595e5b;font-size:13px\">Ink</span></td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n</table>\n\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/orders/ord_6643c33674d4b4ef8d55cce476076d78c765147056d77\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">View your order</a></p>\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3369020e17dd3fd4c1','shop@example.com','{"subject":"Needs attention: dispute (order #1005)","text":"Needs attention: dispute (order #1005)\n\n£48.60 is disputed. The cardholder says they did not make this payment. Answer it in Stripe''s dashboard.\n\nOpen the back office: http://127.0.0.1:25994/admin/orders/ord_6643c33674d4b4ef8d55cce476076d78c765147056d77\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Needs attention: dispute (order #1005)</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Needs attention: dispute (order #1005)</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">£48.60 is disputed. The cardholder says they did not make this payment. Answer it in Stripe&#39;s dashboard.</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/admin/orders/ord_6643c33674d4b4ef8d55cce476076d78c765147056d77\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">Open the back office</a></p>\n\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c336904e170a347e255','shop@example.com','{"subject":"Needs attention: refund failed (order #1004)","text":"Needs attention: refund failed (order #1004)\n\nA refund of £48.00 failed and is still owed. The shopper''s card has expired or was canceled.\n\nOpen the back office: http://127.0.0.1:25994/admin/orders/ord_6643c3366f5801352513da588397a7f82ce0889522cb5\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Needs attention: refund failed (order #1004)</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Needs attention: refund failed (order #1004)</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">A refund of £48.00 failed and is still owed. The shopper&#39;s card has expired or was canceled.</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/admin/orders/ord_6643c3366f5801352513da588397a7f82ce0889522cb5\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">Open the back office</a></p>\n\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c3369237c26d7993486','shop@example.com','{"subject":"New order #1001: £17.40","text":"New order #1001: £17.40\n\n1 × Product LAST (LAST)\n\nOpen the order: http://127.0.0.1:25994/admin/orders/ord_6643c336632b2234d034cf4d400a6d43a4e0a742388b9\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>New order #1001: £17.40</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">New order #1001: £17.40</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">1 × Product LAST (LAST)</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/admin/orders/ord_6643c336632b2234d034cf4d400a6d43a4e0a742388b9\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">Open the order</a></p>\n\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c336926fcd2ef4f4134','shop@example.com','{"subject":"New order #1002: £17.40","text":"New order #1002: £17.40\n\n1 × Product LAST (LAST)\n\nOpen the order: http://127.0.0.1:25994/admin/orders/ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>New order #1002: £17.40</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">New order #1002: £17.40</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">1 × Product LAST (LAST)</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/admin/orders/ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">Open the order</a></p>\n\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c33693554b086962453','shop@example.com','{"subject":"New order #1003: £87.48","text":"New order #1003: £87.48\n\n2 × Mug (SAGE)\n\n1 × Bowl “Zoë” (BOWL)\n\nOpen the order: http://127.0.0.1:25994/admin/orders/ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>New order #1003: £87.48</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">New order #1003: £87.48</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">2 × Mug (SAGE)</p>\n<p style=\"margin:0 0 18px;white-space:pre-line\">1 × Bowl “Zoë” (BOWL)</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/admin/orders/ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">Open the order</a></p>\n\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c336938af1431d8f70b','shop@example.com','{"subject":"New order #1004: £149.40","text":"New order #1004: £149.40\n\n3 × Bowl “Zoë” (BOWL)\n\nOpen the order: http://127.0.0.1:25994/admin/orders/ord_6643c3366f5801352513da588397a7f82ce0889522cb5\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>New order #1004: £149.40</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">New order #1004: £149.40</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">3 × Bowl “Zoë” (BOWL)</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/admin/orders/ord_6643c3366f5801352513da588397a7f82ce0889522cb5\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">Open the order</a></p>\n\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c33693be2e0c0a43ce3','shop@example.com','{"subject":"New order #1005: £48.60","text":"New order #1005: £48.60\n\n2 × Mug (INK)\n\nOpen the order: http://127.0.0.1:25994/admin/orders/ord_6643c33674d4b4ef8d55cce476076d78c765147056d77\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>New order #1005: £48.60</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">New order #1005: £48.60</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">2 × Mug (INK)</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/admin/orders/ord_6643c33674d4b4ef8d55cce476076d78c765147056d77\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">Open the order</a></p>\n\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c336a06d8363f4100d00000','customer@example.com',NULL,'ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13','2027-01-04T22:57:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c336a06d8363f4100d00001','guest@example.com',NULL,'ord_6643c336a005a3a3f6ca36d1ce118ec0d0a0c76e35d99','2027-01-04T22:57:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c336a0c94f1fbc9cce8','dispute@example.com','{"subject":"Your return is approved (order #1005)","text":"Your return is approved\n\nPlease send these items back to us.\n\n  1 x Mug (Ink)\n\nView your order: http://127.0.0.1:25994/orders/ord_6643c33674d4b4ef8d55cce476076d78c765147056d77\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Your return is approved (order #1005)</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Your return is approved</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">Please send these items back to us.</p>\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"margin:0 0 18px;border-top:1px solid #e6e5e0;font-size:15px\">\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">1 × Mug<br><span style=\"color:#595e5b;font-size:13px\">Ink</span></td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n</table>\n\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/orders/ord_6643c33674d4b4ef8d55cce476076d78c765147056d77\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">View your order</a></p>\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:57:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c336a0f4ce152ba0a54','dispute@example.com','{"subject":"Your return has arrived (order #1005)","text":"Your return has arrived\n\nWe will check these items and write again.\n\n  1 x Mug (Ink)\n\nView your order: http://127.0.0.1:25994/orders/ord_6643c33674d4b4ef8d55cce476076d78c765147056d77\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Your return has arrived (order #1005)</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Your return has arrived</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">We will check these items and write again.</p>\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"margin:0 0 18px;border-top:1px solid #e6e5e0;font-size:15px\">\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">1 × Mug<br><span style=\"color:#595e5b;font-size:13px\">Ink</span></td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n</table>\n\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/orders/ord_6643c33674d4b4ef8d55cce476076d78c765147056d77\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">View your order</a></p>\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:57:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c336a1de4925d8710f8','customer@example.com','{"subject":"Confirm your email address","text":"Confirm your email address\n\nConfirm that this address belongs to your account at Old Shop. The link works for 7 days.\n\nConfirm my address: http://127.0.0.1:25994/account/verify?token=twc_0917dda6b234f7e113019a042a36735269a6c518e5b2525a\n\nIf you did not create an account, ignore this email.\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Confirm your email address</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Confirm your email address</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">Confirm that this address belongs to your account at Old Shop. The link works for 7 days.</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/account/verify?token=twc_0917dda6b234f7e113019a042a36735269a6c518e5b2525a\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">Confirm my address</a></p>\n\n<p style=\"margin:0 0 18px;white-space:pre-line\">If you did not create an account, ignore this email.</p>\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:57:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c336a3d3bbc349bc94b','customer@example.com','{"subject":"Part of order #1006 was canceled","text":"Part of order #1006 was canceled\n\nThese items will not be sent:\n\n  1 x Bowl “Zoë”\n\nYour order now costs £48.00 less.\n\nView your order: http://127.0.0.1:25994/orders/ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Part of order #1006 was canceled</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">Part of order #1006 was canceled</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">These items will not be sent:</p>\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"margin:0 0 18px;border-top:1px solid #e6e5e0;font-size:15px\">\n<tr>\n<td style=\"padding:10px 0;border-bottom:1px solid #e6e5e0\">1 × Bowl “Zoë”</td>\n<td align=\"right\" valign=\"top\" style=\"padding:10px 0 10px 12px;border-bottom:1px solid #e6e5e0;white-space:nowrap\"></td>\n</tr>\n</table>\n\n<p style=\"margin:0 0 18px;white-space:pre-line\">Your order now costs £48.00 less.</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/orders/ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">View your order</a></p>\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:57:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c336a40aac066a64db6','shop@example.com','{"subject":"New order #1006: £123.00","text":"New order #1006: £123.00\n\n1 × Mug (SAGE)\n\n2 × Bowl “Zoë” (BOWL)\n\nOpen the order: http://127.0.0.1:25994/admin/orders/ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>New order #1006: £123.00</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">New order #1006: £123.00</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">1 × Mug (SAGE)</p>\n<p style=\"margin:0 0 18px;white-space:pre-line\">2 × Bowl “Zoë” (BOWL)</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/admin/orders/ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">Open the order</a></p>\n\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:57:23.047443+00:00');
INSERT INTO "sandbox_mail" VALUES('mail_6643c336a437c90d779b3df','shop@example.com','{"subject":"New order #1007: £27.00","text":"New order #1007: £27.00\n\n1 × Mug (INK)\n\nOpen the order: http://127.0.0.1:25994/admin/orders/ord_6643c336a005a3a3f6ca36d1ce118ec0d0a0c76e35d99\n\nOld Shop\n1 High Street, London SW1A 1AA, United Kingdom\nQuestions? Write to shop@example.com\n","html":"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>New order #1007: £27.00</title>\n</head>\n<body style=\"margin:0;padding:0;background:#f4f3ef\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\"><tr><td align=\"center\" style=\"padding:28px 12px\">\n<table role=\"presentation\" width=\"100%\" cellpadding=\"0\" cellspacing=\"0\" style=\"max-width:580px;color:#1d1f1e;font:16px/1.5 -apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif;text-align:left;overflow-wrap:anywhere\">\n<tr><td style=\"padding:0 4px 16px;font-size:20px;font-weight:700\">Old Shop</td></tr>\n<tr><td style=\"padding:28px 28px 12px;background:#ffffff;border-top:4px solid #1f4d3f;border-radius:0 0 8px 8px\">\n<h1 style=\"margin:0 0 14px;font-size:24px;line-height:1.25\">New order #1007: £27.00</h1>\n<p style=\"margin:0 0 18px;white-space:pre-line\">1 × Mug (INK)</p>\n<p style=\"margin:0 0 18px\"><a href=\"http://127.0.0.1:25994/admin/orders/ord_6643c336a005a3a3f6ca36d1ce118ec0d0a0c76e35d99\" style=\"display:inline-block;padding:12px 22px;background:#1f4d3f;border-radius:6px;color:#ffffff;font-weight:600;text-decoration:none\">Open the order</a></p>\n\n\n</td></tr>\n<tr><td style=\"padding:18px 4px;color:#595e5b;font-size:13px\">\nOld Shop · 1 High Street, London SW1A 1AA, United Kingdom<br>Questions? Write to shop@example.com</td></tr>\n</table>\n</td></tr></table>\n</body>\n</html>"}',NULL,'2027-01-04T22:57:23.047443+00:00');
CREATE TABLE shipments (
	id TEXT NOT NULL, 
	order_id TEXT NOT NULL, 
	location TEXT NOT NULL, 
	state TEXT NOT NULL, 
	lines TEXT NOT NULL, 
	carrier TEXT, 
	tracking_number TEXT, 
	tracking_url TEXT, 
	created_at TEXT NOT NULL, 
	dispatched_at TEXT, 
	delivered_at TEXT, 
	CONSTRAINT pk_shipments PRIMARY KEY (id), 
	CONSTRAINT fk_shipments_order_id FOREIGN KEY(order_id) REFERENCES orders (id)
);
INSERT INTO "shipments" VALUES('ship_6643c33669f7300adf4ab43','ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','main','dispatched','[{"line":"SAGE","sku":"SAGE","quantity":2},{"line":"BOWL","sku":"BOWL","quantity":1}]',NULL,NULL,NULL,'2027-01-04T22:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL);
INSERT INTO "shipments" VALUES('ship_6643c3366facbe96e5930b2','ord_6643c3366f5801352513da588397a7f82ce0889522cb5','main','dispatched','[{"line":"BOWL","sku":"BOWL","quantity":3}]',NULL,NULL,NULL,'2027-01-04T22:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL);
INSERT INTO "shipments" VALUES('ship_6643c336752abbb02f42fb2','ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','main','dispatched','[{"line":"INK","sku":"INK","quantity":2}]',NULL,NULL,NULL,'2027-01-04T22:46:23.047443+00:00','2027-01-04T22:46:23.047443+00:00',NULL);
CREATE TABLE shipping_methods (
	code TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	CONSTRAINT pk_shipping_methods PRIMARY KEY (code)
);
INSERT INTO "shipping_methods" VALUES('post','{"code":"post","name":"Post","prices":{"GBP":450},"by_weight":[],"by_value":[],"free_over":{},"tax_class":null,"description":"","zone":[],"location":null,"pickup":false,"pickup_points":[],"active":true}','2027-01-04T10:46:23.047443+00:00');
INSERT INTO "shipping_methods" VALUES('van','{"code":"van","name":"Van","prices":{"GBP":100},"by_weight":[],"by_value":[],"free_over":{},"tax_class":null,"description":"","zone":[{"country":"GB","region":null,"postcodes":[],"cities":["LEEDS","","SSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSS"]}],"location":null,"pickup":false,"pickup_points":[],"active":true}','2027-01-04T22:57:23.047443+00:00');
CREATE TABLE shop (
	id BIGINT NOT NULL, 
	profile TEXT NOT NULL, 
	secret TEXT NOT NULL, 
	sandbox_url TEXT, 
	CONSTRAINT pk_shop PRIMARY KEY (id)
);
INSERT INTO "shop" VALUES(1,'{"name":"Old Shop","currency":"GBP","country":"GB","sandbox":true,"locale":"en_GB","time_zone":"UTC","address":{"name":"Test Shopper","line1":"1 High Street","line2":null,"city":"London","region":null,"postal_code":"SW1A 1AA","country":"GB","phone":null,"company":null},"email":"shop@example.com","tax_number":null,"prices_include_tax":false,"tax_rounding":"rate","constant_net":false,"capture":"dispatch","manual_payment":true,"manual_payment_instructions":"","manual_payment_days":14,"return_window_days":30,"checkout_retention_days":90,"new_order_emails":true,"abandoned_cart_emails":false,"storefront_url":null,"allowed_origins":[],"tagline":"","logo_url":null,"accent_color":"#1f4d3f","background_color":"#faf8f4"}','26bd43f240ecba0828daec882f97b1520bafb2d316fc82e6a7e96071ed0960dc',NULL);
CREATE TABLE staff (
	id TEXT NOT NULL, 
	email TEXT NOT NULL, 
	role TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	password_hash TEXT NOT NULL, 
	CONSTRAINT pk_staff PRIMARY KEY (id), 
	CONSTRAINT uq_staff_email UNIQUE (email)
);
INSERT INTO "staff" VALUES('staff_6643c33646fd06f5321c53f','owner@example.com','owner','2027-01-04T10:46:23.047443+00:00','$argon2id$v=19$m=19456,t=2,p=1$/MH+NOIdUOi2Hj03bwFAyg$G3hDyo0oz0M/Fd5F3Fez6nuU47WfGESoImHYcBTcyFk');
CREATE TABLE staff_sessions (
	hash TEXT NOT NULL, 
	staff_id TEXT NOT NULL, 
	expires_at TEXT NOT NULL, 
	CONSTRAINT pk_staff_sessions PRIMARY KEY (hash), 
	CONSTRAINT fk_staff_sessions_staff_id FOREIGN KEY(staff_id) REFERENCES staff (id) ON DELETE CASCADE
);
INSERT INTO "staff_sessions" VALUES('6a9b42cc097a020fea23f67c757ec0f1208744d12181a8544b5636c78d990f14','staff_6643c33646fd06f5321c53f','2027-01-05T10:57:23.047443+00:00');
CREATE TABLE stock (
	sku TEXT NOT NULL, 
	location TEXT NOT NULL, 
	on_hand BIGINT NOT NULL, 
	held BIGINT NOT NULL, 
	committed BIGINT NOT NULL, 
	CONSTRAINT pk_stock PRIMARY KEY (sku, location), 
	CONSTRAINT ck_stock_claims_not_negative CHECK (held >= 0 AND committed >= 0), 
	CONSTRAINT fk_stock_location FOREIGN KEY(location) REFERENCES locations (code)
)
 WITHOUT ROWID

;
INSERT INTO "stock" VALUES('BOWL','main',97,0,2);
INSERT INTO "stock" VALUES('INK','main',19,0,2);
INSERT INTO "stock" VALUES('LAST','main',1,0,2);
INSERT INTO "stock" VALUES('SAGE','main',19,1,1);
CREATE TABLE stock_movements (
	id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	sku TEXT NOT NULL, 
	location TEXT NOT NULL, 
	quantity BIGINT NOT NULL, 
	on_hand BIGINT NOT NULL, 
	held BIGINT NOT NULL, 
	committed BIGINT NOT NULL, 
	reference TEXT, 
	note TEXT, 
	actor TEXT, 
	at TEXT NOT NULL, 
	CONSTRAINT pk_stock_movements PRIMARY KEY (id)
);
INSERT INTO "stock_movements" VALUES(1,'count','SAGE','main',20,20,0,0,NULL,'Opening stock',NULL,'2027-01-04T10:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(2,'count','INK','main',20,20,0,0,NULL,'Opening stock',NULL,'2027-01-04T10:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(3,'count','BOWL','main',100,100,0,0,NULL,'Opening stock',NULL,'2027-01-04T10:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(4,'count','LAST','main',1,1,0,0,NULL,'Opening stock',NULL,'2027-01-04T10:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(5,'hold','LAST','main',1,0,1,0,'chk_6643c3364943bb2c0c5c7ab14f1351a984ae6290abc98',NULL,NULL,'2027-01-04T10:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(6,'release','LAST','main',1,0,-1,0,'chk_6643c3364943bb2c0c5c7ab14f1351a984ae6290abc98',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(7,'commit','LAST','main',1,0,0,1,'ord_6643c336632b2234d034cf4d400a6d43a4e0a742388b9',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(8,'commit','LAST','main',1,0,0,1,'ord_6643c33665da2fb6e7e2ce179dfb642357a732d87980b',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(9,'hold','SAGE','main',2,0,2,0,'chk_6643c336676716789c6eb4a861ed20777dcb1d6150de7',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(10,'hold','BOWL','main',1,0,1,0,'chk_6643c336676716789c6eb4a861ed20777dcb1d6150de7',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(11,'release','SAGE','main',2,0,-2,0,'chk_6643c336676716789c6eb4a861ed20777dcb1d6150de7',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(12,'release','BOWL','main',1,0,-1,0,'chk_6643c336676716789c6eb4a861ed20777dcb1d6150de7',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(13,'commit','SAGE','main',2,0,0,2,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(14,'commit','BOWL','main',1,0,0,1,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(15,'dispatch','SAGE','main',2,-2,0,-2,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(16,'dispatch','BOWL','main',1,-1,0,-1,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(17,'restock','SAGE','main',1,1,0,0,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(18,'commit','INK','main',1,0,0,1,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(19,'hold','BOWL','main',3,0,3,0,'chk_6643c3366dec9616187255750b6bc2325dd296dc19b4f',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(20,'release','BOWL','main',3,0,-3,0,'chk_6643c3366dec9616187255750b6bc2325dd296dc19b4f',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(21,'commit','BOWL','main',3,0,0,3,'ord_6643c3366f5801352513da588397a7f82ce0889522cb5',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(22,'dispatch','BOWL','main',3,-3,0,-3,'ord_6643c3366f5801352513da588397a7f82ce0889522cb5',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(23,'restock','BOWL','main',1,1,0,0,'ord_6643c3366f5801352513da588397a7f82ce0889522cb5',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(24,'hold','INK','main',2,0,2,0,'chk_6643c336738a062a016e754b82256bd9b63a984144f5a',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(25,'release','INK','main',2,0,-2,0,'chk_6643c336738a062a016e754b82256bd9b63a984144f5a',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(26,'commit','INK','main',2,0,0,2,'ord_6643c33674d4b4ef8d55cce476076d78c765147056d77',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(27,'dispatch','INK','main',2,-2,0,-2,'ord_6643c33674d4b4ef8d55cce476076d78c765147056d77',NULL,NULL,'2027-01-04T22:46:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(28,'restock','INK','main',1,1,0,0,'ord_6643c33674d4b4ef8d55cce476076d78c765147056d77',NULL,NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(29,'hold','SAGE','main',1,0,1,0,'chk_6643c3369cd7b9bb69db49ef6f2e06d0d4acd97b0af95',NULL,NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(30,'hold','BOWL','main',2,0,2,0,'chk_6643c3369cd7b9bb69db49ef6f2e06d0d4acd97b0af95',NULL,NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(31,'release','SAGE','main',1,0,-1,0,'chk_6643c3369cd7b9bb69db49ef6f2e06d0d4acd97b0af95',NULL,NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(32,'release','BOWL','main',2,0,-2,0,'chk_6643c3369cd7b9bb69db49ef6f2e06d0d4acd97b0af95',NULL,NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(33,'commit','SAGE','main',1,0,0,1,'ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13',NULL,NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(34,'commit','BOWL','main',2,0,0,2,'ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13',NULL,NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(35,'uncommit','BOWL','main',1,0,0,-1,'ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13',NULL,NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(36,'commit','INK','main',1,0,0,1,'ord_6643c336a005a3a3f6ca36d1ce118ec0d0a0c76e35d99',NULL,NULL,'2027-01-04T22:56:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(37,'hold','SAGE','main',1,0,1,0,'chk_6643c336a4cde4a1bb1efd7b2a6f7c343bd58af9b1f16',NULL,NULL,'2027-01-04T22:57:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(38,'hold','BOWL','main',1,0,1,0,'chk_6643c336abd8cb7044549fbe9cbd7a4fbb8ad707fcdcb',NULL,NULL,'2027-01-04T22:57:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(39,'release','BOWL','main',1,0,-1,0,'chk_6643c336abd8cb7044549fbe9cbd7a4fbb8ad707fcdcb',NULL,NULL,'2027-01-04T22:57:23.047443+00:00');
INSERT INTO "stock_movements" VALUES(40,'commit','BOWL','main',1,0,0,1,'ord_6643c336ad6321a6302ce02f51b52911ebfc3be93a28e',NULL,NULL,'2027-01-04T22:57:23.047443+00:00');
CREATE TABLE tax_rates (
	id TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	CONSTRAINT pk_tax_rates PRIMARY KEY (id)
);
INSERT INTO "tax_rates" VALUES('tax_6643c3363f864ee7424fcf4','{"country":"GB","region":null,"postcodes":[],"cities":[],"name":"VAT","percent":"20","tax_class":"standard","compound":false,"on_shipping":true,"priority":null,"id":"tax_6643c3363f864ee7424fcf4"}');
INSERT INTO "tax_rates" VALUES('tax_6643c336bca025a1da012a8','{"country":"GB","region":null,"postcodes":[],"cities":["LEEDS","","SSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSS"],"name":"City levy","percent":"1","tax_class":"standard","compound":false,"on_shipping":true,"priority":null,"id":"tax_6643c336bca025a1da012a8"}');
CREATE TABLE unit_moves (
	id INTEGER NOT NULL, 
	order_id TEXT NOT NULL, 
	line TEXT NOT NULL, 
	sku TEXT NOT NULL, 
	quantity BIGINT NOT NULL, 
	source TEXT NOT NULL, 
	target TEXT NOT NULL, 
	becomes TEXT, 
	reference TEXT, 
	at TEXT NOT NULL, 
	CONSTRAINT pk_unit_moves PRIMARY KEY (id), 
	CONSTRAINT fk_unit_moves_order_id FOREIGN KEY(order_id) REFERENCES orders (id)
);
INSERT INTO "unit_moves" VALUES(1,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','SAGE','SAGE',2,'open','packed',NULL,'ship_6643c33669f7300adf4ab43','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(2,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','BOWL','BOWL',1,'open','packed',NULL,'ship_6643c33669f7300adf4ab43','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(3,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','SAGE','SAGE',2,'packed','shipped',NULL,'ship_6643c33669f7300adf4ab43','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(4,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','BOWL','BOWL',1,'packed','shipped',NULL,'ship_6643c33669f7300adf4ab43','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(5,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','SAGE','SAGE',1,'shipped','returning',NULL,'ret_6643c3366c3047f7a1a4dce','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(6,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','SAGE','SAGE',1,'returning','returned',NULL,'ret_6643c3366c3047f7a1a4dce','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(7,'ord_6643c336691b80777d2cf767be89ab8c7de994d9b2c0b','SAGE','SAGE',1,'returned','open','INK','ret_6643c3366c3047f7a1a4dce','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(8,'ord_6643c3366f5801352513da588397a7f82ce0889522cb5','BOWL','BOWL',3,'open','packed',NULL,'ship_6643c3366facbe96e5930b2','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(9,'ord_6643c3366f5801352513da588397a7f82ce0889522cb5','BOWL','BOWL',3,'packed','shipped',NULL,'ship_6643c3366facbe96e5930b2','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(10,'ord_6643c3366f5801352513da588397a7f82ce0889522cb5','BOWL','BOWL',1,'shipped','returning',NULL,'ret_6643c33670c47c98c88173d','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(11,'ord_6643c3366f5801352513da588397a7f82ce0889522cb5','BOWL','BOWL',1,'returning','returned',NULL,'ret_6643c33670c47c98c88173d','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(12,'ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','INK','INK',2,'open','packed',NULL,'ship_6643c336752abbb02f42fb2','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(13,'ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','INK','INK',2,'packed','shipped',NULL,'ship_6643c336752abbb02f42fb2','2027-01-04T22:46:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(14,'ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','INK','INK',1,'shipped','returning',NULL,'ret_6643c33693f959e400d43b1','2027-01-04T22:56:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(15,'ord_6643c33674d4b4ef8d55cce476076d78c765147056d77','INK','INK',1,'returning','returned',NULL,'ret_6643c33693f959e400d43b1','2027-01-04T22:56:23.047443+00:00');
INSERT INTO "unit_moves" VALUES(16,'ord_6643c3369eb7947c2c1a942a1987a20a8d812643d6a13','BOWL','BOWL',1,'open','canceled',NULL,'ref_6643c3369f1b9c1751cb0f0','2027-01-04T22:56:23.047443+00:00');
CREATE TABLE variants (
	sku TEXT NOT NULL, 
	product_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	spec TEXT NOT NULL, 
	CONSTRAINT pk_variants PRIMARY KEY (sku), 
	CONSTRAINT fk_variants_product_id FOREIGN KEY(product_id) REFERENCES products (id)
);
INSERT INTO "variants" VALUES('SAGE','prod_6643c3363db7b8162b51a80',0,'{"sku":"SAGE","prices":{"GBP":1800},"options":{"Color":"Sage"},"image":null,"compare_at":{},"sale":null,"tiers":[],"group_prices":{},"tax_class":"standard","requires_shipping":true,"weight_grams":0,"track_inventory":true,"backorder":false,"barcode":null,"active":true}');
INSERT INTO "variants" VALUES('INK','prod_6643c3363db7b8162b51a80',1,'{"sku":"INK","prices":{"GBP":1800},"options":{"Color":"Ink"},"image":null,"compare_at":{},"sale":null,"tiers":[],"group_prices":{},"tax_class":"standard","requires_shipping":true,"weight_grams":0,"track_inventory":true,"backorder":false,"barcode":null,"active":true}');
INSERT INTO "variants" VALUES('BOWL','prod_6643c3363ed2c7776d41672',0,'{"sku":"BOWL","prices":{"GBP":4000},"options":{},"image":null,"compare_at":{},"sale":null,"tiers":[],"group_prices":{},"tax_class":"standard","requires_shipping":true,"weight_grams":0,"track_inventory":true,"backorder":false,"barcode":null,"active":true}');
INSERT INTO "variants" VALUES('LAST','prod_6643c3364768cefacc32293',0,'{"sku":"LAST","prices":{"GBP":1000},"options":{},"image":null,"compare_at":{},"sale":null,"tiers":[],"group_prices":{},"tax_class":"standard","requires_shipping":true,"weight_grams":0,"track_inventory":true,"backorder":false,"barcode":null,"active":true}');
CREATE TABLE webhook_deliveries (
	id TEXT NOT NULL, 
	endpoint_id TEXT NOT NULL, 
	event_id BIGINT NOT NULL, 
	event_type TEXT NOT NULL, 
	state TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	status_code INTEGER, 
	error TEXT, 
	created_at TEXT NOT NULL, 
	attempted_at TEXT, 
	CONSTRAINT pk_webhook_deliveries PRIMARY KEY (id)
);
CREATE TABLE webhook_endpoints (
	id TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	resting_until TEXT, 
	CONSTRAINT pk_webhook_endpoints PRIMARY KEY (id)
);
CREATE INDEX ix_alerts_order_id ON alerts (order_id);
CREATE INDEX ix_alerts_resolved_at_id ON alerts (resolved_at, id);
CREATE INDEX ix_cart_reminders_recipient_at ON cart_reminders (recipient, at);
CREATE INDEX ix_carts_active_at ON carts (active_at);
CREATE UNIQUE INDEX ix_carts_customer_id ON carts (customer_id) WHERE customer_id IS NOT NULL;
CREATE INDEX ix_carts_email ON carts (email) WHERE email IS NOT NULL;
CREATE INDEX ix_checkouts_cart_id_created_at ON checkouts (cart_id, created_at);
CREATE INDEX ix_checkouts_check_at ON checkouts (check_at) WHERE check_at IS NOT NULL;
CREATE INDEX ix_checkouts_client ON checkouts (client) WHERE client IS NOT NULL;
CREATE INDEX ix_checkouts_customer_id ON checkouts (customer_id) WHERE customer_id IS NOT NULL;
CREATE INDEX ix_checkouts_email ON checkouts (email);
CREATE INDEX ix_checkouts_state_expires_at ON checkouts (state, expires_at);
CREATE INDEX ix_documents_order_id ON documents (order_id);
CREATE INDEX ix_events_id_actor ON events (id) WHERE actor IS NOT NULL;
CREATE INDEX ix_events_id_position ON events (id) WHERE position IS NULL;
CREATE UNIQUE INDEX ix_events_position ON events (position) WHERE position IS NOT NULL;
CREATE INDEX ix_events_subject ON events (subject);
CREATE INDEX ix_idempotency_keys_created_at ON idempotency_keys (created_at);
CREATE INDEX ix_orders_placed_at ON orders (placed_at);
CREATE INDEX ix_outbox_due_at ON outbox (due_at);
CREATE INDEX ix_outbox_lane_due_at ON outbox (lane, due_at);
CREATE INDEX ix_previewed_files_expires_at ON previewed_files (expires_at);
CREATE INDEX ix_product_terms_product_id ON product_terms (product_id);
CREATE INDEX ix_products_id_active ON products (id) WHERE active IS FALSE;
CREATE INDEX ix_promotion_uses_promotion_id_customer_id ON promotion_uses (promotion_id, customer_id);
CREATE INDEX ix_promotion_uses_promotion_id_email ON promotion_uses (promotion_id, email);
CREATE INDEX ix_promotions_automatic ON promotions (automatic);
CREATE INDEX ix_sandbox_mail_recipient ON sandbox_mail (recipient);
CREATE INDEX ix_sandbox_mail_sent_at ON sandbox_mail (sent_at);
CREATE INDEX ix_stock_movements_reference ON stock_movements (reference);
CREATE INDEX ix_stock_movements_sku_id ON stock_movements (sku, id);
CREATE INDEX ix_webhook_deliveries_created_at ON webhook_deliveries (created_at);
CREATE INDEX ix_webhook_deliveries_endpoint_id_id ON webhook_deliveries (endpoint_id, id);
CREATE INDEX ix_credits_created_at ON credits (created_at);
CREATE INDEX ix_credits_order_id ON credits (order_id);
CREATE INDEX ix_customer_tokens_customer_id ON customer_tokens (customer_id);
CREATE INDEX ix_customer_tokens_expires_at ON customer_tokens (expires_at);
CREATE INDEX ix_order_amendments_order_id ON order_amendments (order_id);
CREATE INDEX ix_order_status_customer_id_number ON order_status (customer_id, number) WHERE customer_id IS NOT NULL;
CREATE INDEX ix_order_status_email_number ON order_status (email, number);
CREATE INDEX ix_order_status_name_number ON order_status (name, number);
CREATE INDEX ix_order_status_needs_review_number ON order_status (needs_review, number);
CREATE INDEX ix_order_status_state_number ON order_status (state, number);
CREATE INDEX ix_payments_order_id ON payments (order_id);
CREATE UNIQUE INDEX ix_payments_reference ON payments (reference) WHERE reference IS NOT NULL;
CREATE INDEX ix_payments_state_method_due_at ON payments (state, method, due_at);
CREATE INDEX ix_promotion_codes_promotion_id_code ON promotion_codes (promotion_id, code);
CREATE INDEX ix_returns_order_id ON returns (order_id);
CREATE INDEX ix_returns_state_id ON returns (state, id);
CREATE INDEX ix_shipments_order_id ON shipments (order_id);
CREATE INDEX ix_shipments_state_dispatched_at ON shipments (state, dispatched_at);
CREATE INDEX ix_staff_sessions_staff_id ON staff_sessions (staff_id);
CREATE INDEX ix_unit_moves_order_id ON unit_moves (order_id);
CREATE INDEX ix_variants_product_id ON variants (product_id);
CREATE INDEX ix_disputes_created_at ON disputes (created_at);
CREATE INDEX ix_disputes_order_id ON disputes (order_id);
CREATE INDEX ix_payment_operations_created_at ON payment_operations (created_at);
CREATE INDEX ix_payment_operations_order_id ON payment_operations (order_id);
CREATE UNIQUE INDEX ix_payment_operations_reference ON payment_operations (reference) WHERE reference IS NOT NULL;
CREATE INDEX ix_payment_operations_state ON payment_operations (state);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('orders',1008);
INSERT INTO "sqlite_sequence" VALUES('events',82);
INSERT INTO "sqlite_sequence" VALUES('outbox',31);
COMMIT;
