title: Programming 1
introduction: Hand in by **Monday**.
order: [sum, larger]
drafts: [exam]
language: en
