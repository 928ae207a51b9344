connect 'jdbc:derby:shop';
select item, count(*), sum(price) from sale group by item order by item;
insert into digit values 1 / 0;
