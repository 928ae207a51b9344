connect 'jdbc:derby:shop;create=true';
create table digit(d int);
insert into digit values 0, 1, 2, 3, 4, 5, 6, 7, 8, 9;
create table sale(id int primary key, item varchar(10), price decimal(8, 2));
insert into sale select a.d * 1000 + b.d * 100 + c.d * 10 + e.d, 'item' || char(mod(a.d * b.d + c.d, 7)), e.d * 1.25 + a.d
    from digit a, digit b, digit c, digit e;
create index by_item on sale(item);
autocommit off;
delete from sale where price > 5;
rollback;
